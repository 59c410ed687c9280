"""Several workers on one long video. Threads alone leave cores idle, and the more so the more there are."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from camcue import storage
from camcue.corpus.length import seekable_length_s
from camcue.corpus.processes import cores
from camcue.corpus.stretches import SHORTEST_S, Disagreement, Stretch, label_in_stretches
from camcue.corpus.tasks import Outcome, Settings, Task
from camcue.corpus.worker import Worker
from camcue.motion.exports.records import Row


class Team:
    """Used like a `Worker`. Only its first member is started for a video that is not worth sharing."""

    def __init__(self, settings: Settings, size: int, threads: int | None) -> None:
        self._members = [Worker(settings, threads) for _ in range(size)]
        self._cores, self._done = threads or cores(), 0.0

    @property
    def share(self) -> float:
        return min(1, self._done + sum(member.share for member in self._members))

    def __call__(self, task: Task) -> Outcome:
        first, *others = self._members
        if others and not storage.is_remote(task.source):  # each would download it
            first.start()
            if (duration_s := seekable_length_s(task.source)) >= 2 * SHORTEST_S:
                with suppress(Disagreement):
                    return self._together(task, duration_s)
        return first(task)

    def close(self) -> None:
        for member in self._members:
            member.close()

    def _together(self, task: Task, duration_s: float) -> Outcome:
        outcomes: list[Outcome] = []

        def label(member: Worker, stretch: Stretch) -> list[Row]:
            outcomes.append(replace(outcome := member(replace(task, stretch=stretch)), rows=()))
            # A single pass explains any fault, and finds at once a result that the run already has.
            if not outcome.rows or outcome.stamp != outcomes[0].stamp:
                raise Disagreement
            self._done += (min(stretch.end_s, duration_s) - stretch.start_s) / duration_s
            return list(outcome.rows)

        try:
            with ThreadPoolExecutor(size := len(self._members)) as pool:
                rows = label_in_stretches(
                    lambda stretches: list(pool.map(label, self._members, stretches)),
                    duration_s, size, self._cores,
                )  # fmt: skip
        finally:
            self._done = 0.0
        return replace(outcomes[0], rows=rows)
