"""A run's progress and time left, and its failures as they come."""

import sys
from io import StringIO

from tqdm import tqdm

from camcue.corpus.tasks import Outcome

_LOG_EVERY_S = 30


class Progress:
    """A bar on a terminal, and now and then a line in a log."""

    def __init__(self, videos: int) -> None:
        self.failures = 0
        self._done, self._videos, self._live = 0, videos, sys.stderr.isatty()
        pause_s = 0.5 if self._live else _LOG_EVERY_S
        self._bar = tqdm(
            total=videos, bar_format="{percentage:3.0f}%|{bar}| {desc}, {remaining} left", leave=False,
            file=sys.stderr if self._live else StringIO(),
            delay=pause_s, mininterval=pause_s, miniters=0, smoothing=0,
        )  # fmt: skip

    def count(self, outcome: Outcome) -> None:
        self._done += 1
        if outcome.stamp and not outcome.rows:  # done by an earlier run, so it says nothing of the pace
            self._bar.initial += 1

    def show(self, shares_in_hand: float) -> None:
        self._bar.desc = f"{self._done:,} of {self._videos:,} videos"
        if self._bar.update(min(self._videos, self._done + shares_in_hand) - self._bar.n) and not self._live:
            print(self._bar, file=sys.stderr)

    def fail(self, error: str) -> None:
        self.failures += 1
        self.warn(error)

    def warn(self, sentence: str) -> None:
        self._bar.clear()
        print(f"camcue: {sentence}", file=sys.stderr)

    def print(self, text: str) -> None:
        self._bar.clear()
        print(text, flush=True)

    def close(self) -> None:
        self._bar.close()
