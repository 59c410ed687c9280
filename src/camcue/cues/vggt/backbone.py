"""Frames to camera tokens, by way of VGGT."""

from collections.abc import Sequence

from camcue.cues.blanks import shows_a_scene
from camcue.cues.contract import Cues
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
        return Cues(tokens if self._poses else cameras.tokens, rates, shows_a_scene(windows))
