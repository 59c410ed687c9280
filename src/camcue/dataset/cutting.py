"""The frames of a video's samples, from one forward decode."""

from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from camcue.dataset.augment import warped
from camcue.dataset.sample import Sample
from camcue.dataset.source import Clip
from camcue.errors import VideoError
from camcue.motion.exports import Failure
from camcue.video.cuts import Frame, mark_cuts
from camcue.video.decode import probe
from camcue.video.pictures import Display
from camcue.video.source import open_video

_COUNT_TOLERANCE = 1  # pose estimators often leave out the last frame
_QUALITY = 18
_DRAFT_PX = 160


def cut_clips(video: Path, samples: Sequence[Sample], size_px: int) -> Iterator[Clip | Failure]:
    """Raises `VideoError`, at the latest after the last clip, unless there is a frame for each pose."""
    waiting = deque(sorted(samples, key=lambda sample: sample.source_frames.max()))
    wanted = {index for sample in samples for index in sample.source_frames.tolist()}
    pictures: dict[int, np.ndarray] = {}
    info = probe(video)
    # Twice the size, so that an added zoom or roll has pixels to draw on.
    long_side_px = round(2 * size_px * max(info.width_px / info.height_px, info.height_px / info.width_px))

    def drafts() -> Iterator[Frame]:
        with open_video(video) as source:
            display = None
            for index, decoded in enumerate(source.frames(long_side_px)):
                display = display or Display(decoded.frame, source.pixel_aspect)
                if index in wanted:
                    pictures[index] = display.picture(decoded.frame, long_side_px)
                yield Frame(decoded.time_s, decoded.end_s, display.draft(decoded.frame, _DRAFT_PX, False))

    def left_out(sample: Sample, cause: str) -> Failure:
        return Failure(sample.source, f"The second from {sample.source_times_s.min():.2f} s {cause}.")

    count = shot_start = 0
    for count, (_, after_cut) in enumerate(mark_cuts(drafts()), 1):
        shot_start = count - 1 if after_cut else shot_start
        while waiting and waiting[0].source_frames.max() < count:
            sample = waiting.popleft()
            if sample.source_frames.min() < shot_start:
                yield left_out(sample, "spans a cut")
            else:
                pairs = zip(sample.source_frames, sample.warps, strict=True)
                yield Clip(sample, [warped(pictures[k], warp, size_px) for k, warp in pairs], _QUALITY)
            for index in [index for index in pictures if index < sample.source_frames.min()]:
                del pictures[index]
    if abs(count - samples[0].source_length) > _COUNT_TOLERANCE:
        raise VideoError(f"{video.name} has {count} frames, but {samples[0].source_length} poses.")
    yield from (left_out(sample, "lacks its last frame") for sample in waiting)
