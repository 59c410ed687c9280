"""Tells a scene from a blank, for the networks that answer whatever they are shown."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from torch import Tensor

from camcue.cues.tracks.backbone import has_tracks, measure_flow
from camcue.video.segments import Window


def shows_a_scene(windows: Sequence[Window]) -> Tensor:
    """Which windows (B,) of RGB frames hold anything that the tracker can follow."""
    glimpses = [_glimpse(window) for window in windows]
    return has_tracks(measure_flow(glimpses), glimpses)


def _glimpse(window: Window) -> Window:
    """The middle of a window, small and grey."""
    grey = [cv2.pyrDown(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)) for frame in window.frames[2:-2]]
    return replace(window, times_s=window.times_s[2:-2], frames=np.stack(grey))
