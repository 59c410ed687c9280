"""The vocabulary's constraints, as losses for training and as decoding."""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from camcue.motion.vocabulary import MAX_LABELS, excludes, legal_sets


def incompatibility_loss(probabilities: Tensor, primitives: tuple[str, ...]) -> Tensor:
    """The sum of p_i p_j over pairs that exclude each other, averaged over the batch (B, K)."""
    excluded = probabilities.new_tensor([[excludes(a, b) for b in primitives] for a in primitives])
    return (probabilities @ excluded.triu() * probabilities).sum(1).mean()


def cardinality_loss(probabilities: Tensor) -> Tensor:
    """The squared distance of the expected number of labels from the range 1 to 3."""
    count = probabilities.sum(1)
    return functional.mse_loss(count, count.detach().clamp(1, MAX_LABELS))


def label_loss(logits: Tensor, targets: Tensor, primitives: tuple[str, ...], constraints: bool) -> Tensor:
    """Binary cross-entropy summed over primitives. With `constraints`, also the paper's two penalties."""
    fit = functional.binary_cross_entropy_with_logits(logits, targets) * len(primitives)
    if not constraints:
        return fit
    probabilities = logits.sigmoid()
    return fit + incompatibility_loss(probabilities, primitives) + cardinality_loss(probabilities)


def decode(logits: Tensor, primitives: tuple[str, ...]) -> list[tuple[str, ...]]:
    """The most probable legal label set for each row of `logits` (B, K).

    Where thresholding at 0.5 gives a legal set, this is that set. Elsewhere it settles conflicts, and
    an empty answer, by the summed log-odds.
    """
    best = (logits.detach().cpu() @ _legal_masks(primitives).T).argmax(1)
    return [legal_sets(primitives)[index] for index in best.tolist()]


@cache
def _legal_masks(primitives: tuple[str, ...]) -> Tensor:
    return torch.tensor(
        [[name in labels for name in primitives] for labels in legal_sets(primitives)]
    ).float()
