"""Says what the camera does in each second of a video, and makes a VideoLLM say it too."""

from typing import TYPE_CHECKING, Any

from camcue.api import Described, describe, label, label_poses
from camcue.corpus import RowLabeller
from camcue.errors import CamcueError, ModelError, VideoError
from camcue.motion.timeline import Timeline

if TYPE_CHECKING:
    from camcue.classifier.model import MotionClassifier

__all__ = [
    "CamcueError",
    "Described",
    "ModelError",
    "MotionClassifier",
    "RowLabeller",
    "Timeline",
    "VideoError",
    "describe",
    "label",
    "label_poses",
]


def __getattr__(name: str) -> Any:
    if name != "MotionClassifier":
        raise AttributeError(f"module 'camcue' has no attribute {name!r}")
    from camcue.classifier.model import MotionClassifier  # only now, since it loads torch

    return MotionClassifier
