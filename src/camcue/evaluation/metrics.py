"""Scores of predicted label sets against true ones."""

from collections.abc import Collection, Sequence

LabelSets = Sequence[Collection[str]]


def instance_accuracy(predicted: LabelSets, true: LabelSets) -> float:
    """The share of segments whose labels are exactly right."""
    return sum(set(said) == set(truth) for said, truth in zip(predicted, true, strict=True)) / len(true)


def micro_f1(predicted: LabelSets, true: LabelSets) -> float:
    """F1 over every label of every segment."""
    hits = sum(len(set(said) & set(truth)) for said, truth in zip(predicted, true, strict=True))
    return 2 * hits / (sum(map(len, predicted)) + sum(map(len, true)))
