"""Three ways from logits (N, K) to labels, so that the losses can be judged apart from the decoding."""

from collections.abc import Callable
from itertools import compress

from torch import Tensor

from camcue.classifier.constraints import decode
from camcue.evaluation.metrics import LabelSets
from camcue.motion.vocabulary import is_legal

PLAIN, OURS = "threshold", "most probable legal set"


def _threshold(logits: Tensor, primitives: tuple[str, ...]) -> LabelSets:
    return [list(compress(primitives, row)) for row in (logits > 0).tolist()]


def _without_conflicts(logits: Tensor, primitives: tuple[str, ...]) -> LabelSets:
    """The paper's. Labels above 0.5 are kept, the surest first, as long as the set stays legal."""
    label_sets = []
    for row in logits.tolist():
        kept: list[str] = []
        for logit, name in sorted(zip(row, primitives, strict=True), reverse=True):
            kept += [name] if logit > 0 and is_legal([*kept, name]) else []
        label_sets.append(kept)
    return label_sets


DECODINGS: dict[str, Callable[[Tensor, tuple[str, ...]], LabelSets]] = {
    PLAIN: _threshold,
    "threshold, conflicts removed": _without_conflicts,
    OURS: decode,
}
