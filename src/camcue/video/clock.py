"""A stream's times and frame rate, from what its file claims."""

import math
from fractions import Fraction

import av

_MIN_STEP_S = 1 / 300  # closer frames are dropped, which bounds how many a second can hold
MAX_LOSS_S = 0.5  # damage that costs more than this is an error


class Clock:
    """Turns a stream's stamps, which may start late, be absent or restart, into rising seconds from zero."""

    def __init__(self, tick_s: float, fps: float) -> None:
        self._tick_s, self._usual_length_s = tick_s, 1 / fps
        self.origin_s = math.inf
        self.time_s, self.end_s = -math.inf, 0.0

    def advance(self, stamp: int | None, length: int | None) -> bool:
        """False for a frame to drop, as it is no later than the last."""
        time_s = self.end_s if stamp is None else stamp * self._tick_s - self.origin_s
        if stamp is not None and time_s <= self.time_s - MAX_LOSS_S:
            # The first stamp, or recordings joined end to end.
            self.origin_s, time_s = stamp * self._tick_s - self.end_s, self.end_s
        elif stamp is not None and time_s < self.time_s + _MIN_STEP_S:
            return False
        self.time_s = round(time_s, 6)
        length_s = length * self._tick_s if length else self._usual_length_s
        self.end_s = round(time_s + max(length_s, _MIN_STEP_S), 6)
        return True


def nominal_rate(stream: av.VideoStream) -> Fraction:
    average, guessed = stream.average_rate, stream.guessed_rate
    # The guess is exact for a constant rate, and a multiple of the real one for a variable rate.
    chosen = average if average and (not guessed or guessed > 1.6 * average) else guessed or 25
    rate = Fraction(chosen.numerator, chosen.denominator)
    ntsc = Fraction(1000 * round(rate), 1001)  # which some files round, to 23.976 or 23.98
    return ntsc if abs(rate - ntsc) < 2e-4 * rate else rate
