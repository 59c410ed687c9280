"""Labelling one video inside a worker, with signs of life."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from camcue import storage
from camcue.corpus.stretches import Stretch, until_in_step
from camcue.corpus.tasks import Outcome, Settings, Task
from camcue.cues.loading import vggt_record
from camcue.errors import CamcueError, ModelError, VideoError
from camcue.labelling import Labeller
from camcue.motion.timeline import Timeline
from camcue.video.segments import Window, read_windows
from camcue.video.source import open_video

_CODE = ("labelling.py", "classifier/*.py", "cues/**/*.py", "motion/*.py", "video/*.py")  # that shapes rows
_REPORT_EVERY_S = 0.25


class WatchedLabeller(Labeller):
    def __init__(self, settings: Settings, report: Callable[[float], None]) -> None:
        """`report` is given the share of the video that is done, whenever the work has moved on."""
        super().__init__(settings.backbone, settings.checkpoint, settings.weights)
        self.fingerprint = self._fingerprint(settings)
        self._report, self._reported_s, self._share = report, 0.0, 0.0
        self.classifier.register_forward_hook(lambda *_: self._moved_on())

    def attempt(self, task: Task) -> Outcome:
        self._reported_s, self._share = time.monotonic(), 0.0
        try:
            stamp = f"{self.fingerprint} {storage.version(task.source)}"
            if stamp in task.known:
                return Outcome(task.source, self.fingerprint, stamp)
            with storage.local_copy(task.source, self._moved_on) as video:
                timeline = self._stretch(video, Stretch(*task.stretch))
            return Outcome(task.source, self.fingerprint, stamp, timeline.rows())
        except ModelError:
            raise
        except CamcueError as error:
            return Outcome(task.source, self.fingerprint, error=str(error))
        except Exception as error:  # one odd file in a million must not end the run
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            return Outcome(
                task.source, self.fingerprint, error=f"{storage.name(task.source)} failed: {cause}"
            )

    def _stretch(self, video: Path, stretch: Stretch) -> Timeline:
        """Its segments, labelled among their neighbours on both sides."""
        context = self.classifier.config.context
        from_s = max(0.0, round(stretch.start_s - context, 6))
        windows = read_windows(video, self.backbone.sampling, from_s, stretch.cores)
        with closing(windows):
            wanted = until_in_step(self._watched(windows, video, from_s), stretch.end_s, context)
            timeline = self.label_windows(str(video), wanted)
        whole = timeline.segments[: len(timeline) - context * math.isfinite(stretch.end_s)]
        return replace(timeline, segments=tuple(one for one in whole if one.start >= stretch.start_s))

    def _watched(self, windows: Iterator[Window], video: Path, from_s: float) -> Iterator[Window]:
        duration_s = None
        for window in windows:
            if duration_s is None and window.end_s > 30:  # a short clip is not worth opening again
                with suppress(VideoError), open_video(video) as source:  # only progress is at stake
                    duration_s = source.header().duration_s or 0
            self._share = min(1, (window.end_s - from_s) / duration_s) if duration_s else 0
            self._moved_on()
            yield window

    def _moved_on(self) -> None:
        if time.monotonic() - self._reported_s > _REPORT_EVERY_S:
            self._reported_s = time.monotonic()
            self._report(self._share)

    def _fingerprint(self, settings: Settings) -> str:
        """Of the contents, so that it is the same on every machine, and new once a folder is retrained."""
        digest = sha256(f"{self.classifier.config!r} {self.classifier.weights_sha256()}".encode())
        package = Path(storage.__file__).parent
        code = sorted(file for name in _CODE for file in package.glob(name))
        digest.update(storage.files_sha256(code).encode())
        if settings.backbone == "vggt" and settings.weights:  # a student's config pins its tower
            digest.update(vggt_record(settings.weights)["sha256"].encode())
        return digest.hexdigest()[:16]
