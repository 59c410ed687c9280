"""Frames to camera tokens, by way of point tracks."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from camcue.classifier.views import VIEWS
from camcue.cues.contract import Cues
from camcue.cues.steps import MIN_SPAN_S
from camcue.cues.tracks.flow import Flow
from camcue.cues.tracks.fusion import fuse
from camcue.cues.tracks.reader import TrackReader
from camcue.cues.tracks.tracker import FRAMES, LONG_SIDE_PX, track
from camcue.errors import ModelError
from camcue.motion.pace import shake
from camcue.video.segments import Sampling, Window

_MIN_TRACKS = 6
_LASTING_STEPS = 3  # noise alone is followed for a step or two by chance


class TracksBackbone:
    sampling = Sampling(FRAMES, LONG_SIDE_PX, color=False)
    batch_size = 16

    def __init__(self, reader_weights: dict[str, Tensor], views: int = 1) -> None:
        self._views = VIEWS[:views]
        self._reader = TrackReader().eval()
        try:
            self._reader.load_state_dict(reader_weights, strict=True)
        except RuntimeError as error:
            raise ModelError("The checkpoint does not hold the weights of the tracks backbone.") from error

    def __call__(self, windows: Sequence[Window]) -> Cues:
        flow = measure_flow(windows)
        tokens, rates, steps, focals = fuse(self._reader, flow, self._views)
        times_s = np.stack([window.times_s for window in windows])
        shakes = shake(steps.numpy(), times_s, focals.numpy()).min(axis=0)  # each account adds its own jitter
        return Cues(tokens[:, 0], rates, has_tracks(flow, windows), torch.from_numpy(shakes), tokens)


def measure_flow(windows: Sequence[Window]) -> Flow:
    """Track each window, and put the tracks into the picture's own units."""
    sizes_px = torch.tensor([window.frames.shape[:0:-1] for window in windows]).float()  # (B, 2) as x, y
    tracks_px = torch.from_numpy(np.stack([track(window.frames) for window in windows])).permute(0, 2, 3, 1)
    long_side_px = sizes_px.amax(1, keepdim=True)
    tracks = (2 * tracks_px + 1 - sizes_px[:, None, :, None]) / long_side_px[..., None, None]
    span_s = sizes_px.new_tensor([float(window.times_s[-1] - window.times_s[0]) for window in windows])
    return Flow.from_tracks(tracks.contiguous(), sizes_px / long_side_px, span_s.clamp(min=MIN_SPAN_S))


def has_tracks(flow: Flow, windows: Sequence[Window]) -> Tensor:
    """Which windows (B,) show anything that can be followed."""
    # A repeated frame matches itself trivially, so only steps between different frames are evidence.
    elapses = torch.from_numpy(np.stack([np.diff(window.times_s) > 0 for window in windows]))
    followed = (flow.seen[:, :, 0] * elapses[..., None]).sum(1)  # (B, N)
    lasting = followed >= elapses.sum(1, keepdim=True).clamp(1, _LASTING_STEPS)
    return lasting.sum(1) >= _MIN_TRACKS
