"""Scores of predicted label sets against true ones."""

from collections.abc import Collection, Sequence

import numpy as np

LabelSets = Sequence[Collection[str]]


def instance_accuracy(predicted: LabelSets, true: LabelSets) -> float:
    """The share of segments whose labels are exactly right."""
    return sum(set(said) == set(truth) for said, truth in zip(predicted, true, strict=True)) / len(true)


def micro_f1(predicted: LabelSets, true: LabelSets) -> float:
    """F1 over every label of every segment."""
    hits = sum(len(set(said) & set(truth)) for said, truth in zip(predicted, true, strict=True))
    return 2 * hits / (sum(map(len, predicted)) + sum(map(len, true)))


def label_f1(said: np.ndarray, true: np.ndarray) -> np.ndarray:
    """F1 (..., K) of each label, from masks (..., N, K). NaN for one that is neither true nor ever said."""
    with np.errstate(invalid="ignore"):
        return 2 * (said & true).sum(-2) / (said.sum(-2) + true.sum(-2))


def macro_f1(said: np.ndarray, true: np.ndarray) -> float:
    """The mean of `label_f1` over labels, and over any runs before them."""
    return float(np.nanmean(label_f1(said, true), axis=-1).mean())


def weighted_f1(said: np.ndarray, true: np.ndarray) -> float:
    """As `macro_f1`, but each label counts as often as it is true in `true` (N, K)."""
    return float((np.nan_to_num(label_f1(said, true)) @ true.sum(0)).mean() / true.sum())


def confusion(said: np.ndarray, true: np.ndarray) -> np.ndarray:
    """(K, K): how often the column's label was falsely said where the row's was true."""
    return true.T.astype(int) @ (said & ~true)
