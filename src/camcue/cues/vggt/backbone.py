"""Frames to camera tokens, by way of VGGT."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from camcue.cues.contract import Cues
from camcue.cues.tracks.backbone import has_tracks, measure_flow
from camcue.cues.vggt.cameras import GPU_BATCH_SIZE, estimate_cameras
from camcue.cues.vggt.model import VGGT
from camcue.cues.vggt.pose_tokens import FRAMES, pose_tokens
from camcue.video.segments import Sampling, Window


class VGGTBackbone:
    """Gives the paper's 2048-d camera tokens or, with `poses`, tokens of the path read from them."""

    sampling = Sampling(FRAMES, 336, color=True)
    batch_size = GPU_BATCH_SIZE

    def __init__(self, model: VGGT, poses: bool) -> None:
        self._model, self._poses = model, poses

    def __call__(self, windows: Sequence[Window]) -> Cues:
        cameras = estimate_cameras(self._model, windows)
        tokens, rates = pose_tokens(cameras.path)
        # VGGT gives poses for a black picture too, so the tracker says whether there was anything to see.
        glimpses = [_glimpse(window) for window in windows]
        return Cues(
            tokens if self._poses else cameras.tokens, rates, has_tracks(measure_flow(glimpses), glimpses)
        )


def _glimpse(window: Window) -> Window:
    """The middle of a window, small and grey: enough to tell a scene from a blank."""
    grey = [cv2.pyrDown(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)) for frame in window.frames[2:-2]]
    return replace(window, times_s=window.times_s[2:-2], frames=np.stack(grey))
