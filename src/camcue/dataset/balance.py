"""Capping each combination of labels, and splitting by scene."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from camcue.dataset.sample import SPLITS, Sample, combination, digest

CAP = 200


def rebalance(samples: Iterable[Sample], cap: int, seed: int) -> tuple[list[Sample], Counter[str]]:
    """A random `cap` of each combination, in the order of their ids, and how many of each there were.

    Augmented copies only fill the places that originals leave. The choice does not depend on the order
    of `samples`, of which only a few more than are kept are ever in memory.
    """
    counts: Counter[str] = Counter()
    held: dict[str, list[tuple[bool, str, Sample]]] = defaultdict(list)

    def trim(group: list[tuple[bool, str, Sample]]) -> None:
        group.sort(key=lambda entry: entry[:2])
        del group[cap:]

    for sample in samples:
        name = combination(sample.labels)
        counts[name] += 1
        held[name].append((bool(sample.augmentation), digest(seed, sample.id), sample))
        if len(held[name]) > 1.5 * cap:
            trim(held[name])
    for group in held.values():
        trim(group)
    return sorted((entry[2] for group in held.values() for entry in group), key=lambda s: s.id), counts


def split_by_scene(samples: Sequence[Sample], seed: int) -> list[Sample]:
    """Scenes go whole, in a random order, to the split that is furthest from its share of the samples."""
    sizes = Counter(sample.scene for sample in samples)
    filled, split_of = dict.fromkeys(SPLITS, 0.0), {}
    for scene in sorted(sizes, key=lambda scene: digest(seed, scene)):
        split_of[scene] = split = min(filled, key=filled.__getitem__)
        filled[split] += sizes[scene] / SPLITS[split]
    return [replace(sample, split=split_of[sample.scene]) for sample in samples]
