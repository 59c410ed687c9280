"""One segment of a dataset: all but its pictures."""

import hashlib
from dataclasses import dataclass, field

import numpy as np

from camcue.motion.trajectory import CameraPath

FRAMES = 8  # from a second's start to its end, both included
SIZE_PX = 336
SPLITS = {"train": 0.8, "validation": 0.1, "test": 0.1}

_UNWARPED = np.tile(np.eye(2), (FRAMES, 1, 1))


@dataclass(frozen=True, eq=False, slots=True)
class Sample:
    """`path` is that of the stored frames, after any augmentation, and `labels` are the rules' for it."""

    labels: tuple[str, ...]
    path: CameraPath  # its times count from the first frame
    depth: float  # the scene's, in the path's units
    lens_known: bool
    scene: str
    source: str  # the video, relative to the footage's folder
    source_length: int  # in frames, going by its poses
    source_frames: np.ndarray  # (FRAMES,) indices
    source_times_s: np.ndarray  # (FRAMES,)
    augmentation: str = ""
    # (FRAMES, 2, 2): where a point of the source's central square goes, measured from the centre
    warps: np.ndarray = field(default_factory=lambda: _UNWARPED)
    split: str = ""

    @property
    def id(self) -> str:
        return digest(self.source, self.source_frames[0], self.augmentation)


def digest(*parts: object) -> str:
    """16 hex digits that are the same in every process."""
    return hashlib.blake2b("|".join(map(str, parts)).encode(errors="replace"), digest_size=8).hexdigest()


def combination(labels: tuple[str, ...]) -> str:
    return "+".join(labels)
