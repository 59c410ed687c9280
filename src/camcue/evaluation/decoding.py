"""Three ways from logits (N, K) to labels, as masks (N, K), so that the losses can be judged apart."""

from collections.abc import Callable

import numpy as np
from torch import Tensor

from camcue.classifier.constraints import decode
from camcue.motion.vocabulary import is_legal

OURS = "most probable legal set"


def _threshold(logits: Tensor, primitives: tuple[str, ...]) -> np.ndarray:
    return (logits > 0).numpy()


def _without_conflicts(logits: Tensor, primitives: tuple[str, ...]) -> np.ndarray:
    """The paper's. Labels above 0.5 are kept, the surest first, as long as the set stays legal."""
    label_sets = []
    for row in logits.tolist():
        kept: list[str] = []
        for logit, name in sorted(zip(row, primitives, strict=True), reverse=True):
            kept += [name] if logit > 0 and is_legal([*kept, name]) else []
        label_sets.append(kept)
    return np.array([np.isin(primitives, labels) for labels in label_sets])


def _most_probable(logits: Tensor, primitives: tuple[str, ...]) -> np.ndarray:
    return np.array([np.isin(primitives, labels) for labels in decode(logits, primitives)])


DECODINGS: dict[str, Callable[[Tensor, tuple[str, ...]], np.ndarray]] = {
    "threshold": _threshold,
    "threshold, conflicts removed": _without_conflicts,
    OURS: _most_probable,
}
