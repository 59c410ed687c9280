"""What the demo accepts, so that one visitor cannot take the whole machine."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from time import monotonic

from camcue.errors import VideoError
from camcue.video.decode import VideoInfo, probe
from camcue.video.segments import Window

MAX_MEGABYTES = 300
MAX_LENGTH_S = 60
MAX_SIZE_PX = (4096, 2304)  # any shape with no more pixels than this
MAX_VISITORS = 8  # served at once
MAX_WAITING = 32
KEEP_MINUTES = 30
KEEP_BYTES = 5 * 2**30  # of all visitors; beyond it the oldest files go early
_MAX_DECODING_S = 180
_SLACK_S = 0.5  # a "one minute" export often runs a few frames over


def admit(clip: Path) -> VideoInfo:
    """Refuse a clip that is past the limits, having decoded only its first frame."""
    info = probe(clip)
    if info.width_px * info.height_px > MAX_SIZE_PX[0] * MAX_SIZE_PX[1]:
        raise _refusal(clip, f"is {info.width_px} x {info.height_px} pixels, and the demo's limit is 4K")
    if info.duration_s > MAX_LENGTH_S + _SLACK_S:
        raise _refusal(clip, f"is {info.duration_s:.0f} s long, and the demo's limit is {MAX_LENGTH_S} s")
    return info


def within_limits(clip: Path, windows: Iterable[Window]) -> Iterator[Window]:
    """Stop reading a clip that proves longer, or costlier, than its header said."""
    deadline_s = monotonic() + _MAX_DECODING_S
    for window in windows:
        if window.end_s > MAX_LENGTH_S + _SLACK_S:
            raise _refusal(clip, f"is longer than the demo's limit of {MAX_LENGTH_S} s")
        if monotonic() > deadline_s:
            raise _refusal(clip, f"takes longer to decode than the demo's limit of {_MAX_DECODING_S} s")
        yield window


def _refusal(clip: Path, cause: str) -> VideoError:
    return VideoError(f"{clip.name} {cause}; the camcue label command has no such limit.")
