"""One clip's way through the models, as snapshots that the page can show."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, wait
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count
from math import ceil
from pathlib import Path
from typing import Any, TypeVar

from camcue.demo.limits import admit, within_limits
from camcue.demo.loading import Models
from camcue.errors import CamcueError
from camcue.language.describe import Descriptions, sample_frames, stream_descriptions
from camcue.language.parts import Part
from camcue.motion.timeline import Timeline
from camcue.video.segments import Window

# ZeroGPU charges the time used, but refuses a call that asks for more than the visitor has left: at most
# 120 s without an account. These are estimates with a margin, for VGGT and a 7B model.
_GPU_START_S = 15
_GPU_S_PER_SEGMENT = 0.15
_GPU_S_PER_PART = 3.5


@dataclass(frozen=True)
class Analysis:
    """What is known so far."""

    name: str  # of the clip, without its folder
    activity: str = ""  # what is going on; empty in the last snapshot
    problems: tuple[str, ...] = ()  # one sentence each
    timeline: Timeline | None = None
    model: str = ""
    parts: tuple[Part, ...] = ()
    descriptions: Descriptions | None = None


Change = dict[str, Any]  # new values for fields of `Analysis`
T = TypeVar("T")


@dataclass(frozen=True)
class Job:
    """What the models need of a clip, decoded. On ZeroGPU it is pickled, and so are the changes sent back."""

    name: str
    backbone: str
    guidance: bool
    windows: tuple[Window, ...]
    parts: tuple[Part, ...] = ()


def gpu_seconds(job: Job) -> int:
    """How long to ask ZeroGPU for."""
    return ceil(_GPU_START_S + _GPU_S_PER_SEGMENT * len(job.windows) + _GPU_S_PER_PART * len(job.parts))


class Analyst:
    """Shared by all visitors."""

    def __init__(self, models: Models, gpu: Callable | None = None) -> None:
        """`gpu` is ZeroGPU's decorator. With it, all of a clip's work on the models is one call."""
        self.backbones = tuple(models.labellers)
        self._models = models

        def infer(job: Job) -> Iterator[Change]:  # not a method, whose `self` would be pickled too
            try:
                timeline = self._label(job)
                yield {"timeline": timeline}
                yield from self._describe(job, timeline)
            except CamcueError as error:  # ZeroGPU would pass on only the name of its class
                yield {"problems": (str(error),)}

        self._on_gpu = gpu(duration=gpu_seconds)(infer) if gpu else None

    def __call__(self, clip: Path, backbone: str, guidance: bool) -> Generator[Analysis, None, None]:
        """The last snapshot is the result. Closing the generator stops the work."""
        now = Analysis(clip.name)
        try:
            with closing(self._changes(clip, backbone, guidance)) as changes:
                for change in changes:
                    yield (now := self._changed(now, change))
        except CamcueError as error:
            now = self._changed(now, {"problems": (str(error),)})
        yield replace(now, activity="")

    def _changed(self, now: Analysis, change: Change) -> Analysis:
        problems = map(self._models.for_visitors, change.get("problems", ()))
        return replace(replace(now, **change), problems=(*now.problems, *problems))

    def _changes(self, clip: Path, backbone: str, guidance: bool) -> Generator[Change, None, None]:
        yield {"activity": "Opening the clip"}
        length_s = admit(clip).duration_s
        labellers = self._models.labellers
        yield from _wait_for(labellers[backbone], f"the {backbone} backbone")
        if backbone != "tracks" and (failure := labellers[backbone].exception()):
            backbone = "tracks"
            yield {"problems": (f"{failure} Point tracks stand in for it.",)}

        windows = []
        for window in within_limits(clip, _loaded(labellers[backbone]).read(clip)):
            windows.append(window)
            yield {"activity": f"Measuring the camera's motion: {window.end_s:.0f} of {length_s:.0f} s"}
        job = Job(clip.name, backbone, guidance, tuple(windows))

        if self._on_gpu:
            job = yield from self._add_frames(job, clip)
            yield {"activity": "Waiting for a GPU"}
            yield from self._on_gpu(job)
        else:
            timeline = self._label(job)
            yield {"timeline": timeline, "activity": "Preparing the preview"}
            job = yield from self._add_frames(job, clip)
            yield from self._describe(job, timeline)

    def _label(self, job: Job) -> Timeline:
        return _loaded(self._models.labellers[job.backbone]).label_windows(job.name, job.windows)

    def _add_frames(self, job: Job, clip: Path) -> Generator[Change, None, Job]:
        """The job with what the language model will see; or as it was, if the clip cannot be described."""
        yield from _wait_for(self._models.videollm, "the language model")
        yield {"activity": "Picking frames"}
        starts_s = {window.shot: window.start_s for window in reversed(job.windows)}
        shots_s = {window.shot: (starts_s[window.shot], window.end_s) for window in job.windows}
        try:
            videollm = _loaded(self._models.videollm)
            parts = sample_frames(clip, list(shots_s.values()), videollm)
        except CamcueError as error:
            yield {"problems": (str(error),)}
            return job
        # A model in a folder goes by that folder's name, since its path is the server's business.
        name = Path(videollm.name).name if Path(videollm.name).is_dir() else videollm.name
        yield {"model": name, "parts": parts}
        return replace(job, parts=parts)

    def _describe(self, job: Job, timeline: Timeline) -> Iterator[Change]:
        if not job.parts:
            return
        videollm = _loaded(self._models.videollm)
        with closing(stream_descriptions(videollm, job.parts, timeline, job.guidance)) as stream:
            for descriptions in stream:
                yield {"descriptions": descriptions, "activity": "Watching the frames and writing"}


def _wait_for(model: Future, name: str) -> Iterator[Change]:
    for waited_s in count():
        if model.done():
            return
        yield {"activity": f"Loading {name}, which is downloaded on first use: {waited_s} s"}
        wait([model], timeout=1)


def _loaded(model: Future[T]) -> T:
    """Raises a new error each time: the stored one would keep every request's frames in its traceback."""
    if failure := model.exception():
        raise CamcueError(str(failure))
    return model.result()
