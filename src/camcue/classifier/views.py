"""The four ways to see one segment: as it is, mirrored, backwards, and both.

A network answers a little differently in each. The mean of its answers is better than any one, and a
mirrored or reversed clip gets the corresponding mean. Seeing a view twice undoes it.
"""

from dataclasses import dataclass

from torch import Tensor

from camcue.motion.vocabulary import AXES, MIRRORED, PRIMITIVES, REVERSED


@dataclass(frozen=True)
class View:
    mirrored: bool
    backwards: bool

    def name(self, primitive: str) -> str:
        primitive = MIRRORED[primitive] if self.mirrored else primitive
        return REVERSED[primitive] if self.backwards else primitive

    def labels(self, values: Tensor, primitives: tuple[str, ...] = PRIMITIVES) -> Tensor:
        """One value for each primitive, (..., K)."""
        return values[..., [primitives.index(self.name(primitive)) for primitive in primitives]]

    def rates(self, rates: Tensor) -> Tensor:
        """Motion along `AXES`, (..., 7)."""
        return rates * rates.new_tensor([1 if self.name(name) == name else -1 for name, _ in AXES.values()])

    def in_time(self, values: Tensor) -> Tensor:
        """Whatever runs in time along its second dimension, (B, T, ...)."""
        return values.flip(1) if self.backwards else values


VIEWS = (View(False, False), View(True, False), View(False, True), View(True, True))
