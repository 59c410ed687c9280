"""From a source to a dataset: label, rebalance, augment, film what is kept, split, pack."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import mkdtemp

from camcue.dataset.augment import augmented
from camcue.dataset.balance import CAP, rebalance, split_by_scene
from camcue.dataset.media import encode
from camcue.dataset.sample import SIZE_PX, Sample, digest
from camcue.dataset.schema import Manifest
from camcue.dataset.source import Source, each
from camcue.dataset.store import WORK, Dataset, check_target, write_dataset
from camcue.errors import CamcueError
from camcue.motion.exports import Failure
from camcue.motion.rules import RULES
from camcue.motion.vocabulary import PRIMITIVES

_LEFT_OUT = "left_out.json"


@dataclass(frozen=True)
class Recipe:
    seed: int = 0
    cap: int = CAP
    augmentations: tuple[str, ...] = ()
    primitives: tuple[str, ...] = PRIMITIVES  # segments with any other label are dropped
    size_px: int = SIZE_PX


@dataclass(frozen=True)
class Plan:
    samples: list[Sample]
    before: Counter[str]  # the source's own segments of each combination
    skipped: list[Failure]


def plan(source: Source, recipe: Recipe, jobs: int) -> Plan:
    """What to keep, going by the poses alone."""
    skipped, allowed = [], set(recipe.primitives)

    def usable(found: Iterable[Sample | Failure]) -> Iterator[Sample]:
        for item in found:
            if isinstance(item, Failure):
                skipped.append(item)
            elif allowed.issuperset(item.labels):
                yield item

    originals, before = rebalance(usable(source.samples(jobs)), recipe.cap, recipe.seed)
    copies = usable(augmented(originals, recipe.augmentations, recipe.seed))
    return Plan(rebalance(chain(originals, copies), recipe.cap, recipe.seed)[0], before, skipped)


def build(source: Source, recipe: Recipe, folder: Path, jobs: int, overwrite: bool = False) -> Dataset:
    """Called again after a kill, it films only the videos or scenes that it had not finished."""
    check_target(folder, overwrite)
    planned = plan(source, recipe, jobs)
    by_source = defaultdict(list)
    for sample in planned.samples:
        by_source[sample.source].append(sample)

    skipped = list(planned.skipped)
    clips: dict[str, Path] = {}
    film = partial(_film, source, recipe.size_px, folder / WORK)
    for result in each(film, list(by_source.values()), jobs, "Filming"):
        if isinstance(result, Failure):
            skipped.append(result)
        else:
            skipped += [Failure(**row) for row in json.loads((result / _LEFT_OUT).read_bytes())]
            clips |= {clip.stem: clip for clip in result.glob("*.mp4")}
    skipped = sorted(set(skipped), key=lambda failure: (failure.video, failure.error))
    if not clips:
        cause = f" The first of {len(skipped)} faults: {skipped[0].error}" if skipped else ""
        raise CamcueError(f"The footage gave no segment.{cause}")

    samples = split_by_scene([sample for sample in planned.samples if sample.id in clips], recipe.seed)
    manifest = Manifest(
        source.kind, recipe.seed, recipe.cap, recipe.size_px, recipe.primitives,
        asdict(RULES), dict(sorted(planned.before.items())), len(skipped),
    )  # fmt: skip
    write_dataset(folder, manifest, samples, lambda segment_id: clips[segment_id].read_bytes(), skipped)
    return Dataset(folder)


def thin(dataset: Dataset, cap: int, seed: int, folder: Path, overwrite: bool = False) -> Dataset:
    """A copy with at most `cap` of each combination. Scenes keep their splits, so that tests stay fair."""
    check_target(folder, overwrite)
    samples, before = rebalance(dataset.samples(), cap, seed)
    manifest = replace(
        dataset.manifest, cap=min(cap, dataset.manifest.cap), before=dict(sorted(before.items())), skipped=0
    )
    write_dataset(folder, manifest, samples, dataset.video)
    return Dataset(folder)


def _film(source: Source, size_px: int, work: Path, samples: Sequence[Sample]) -> Path | Failure:
    """A folder of the samples' clips. Its name sums up all that they depend on, so none is ever stale."""
    name = samples[0].source
    try:
        shots = [(s.id, s.path.rotations_c2w.tobytes(), s.source_frames, s.warps.tobytes()) for s in samples]
        finished = work / digest(size_px, source.version(name), samples[0].source_length, shots)
        if finished.exists():
            return finished
        work.mkdir(parents=True, exist_ok=True)
        scratch, left_out = Path(mkdtemp(dir=work)), []
        for clip in source.film(samples, size_px):
            if isinstance(clip, Failure):
                left_out.append(asdict(clip))
            else:
                (scratch / f"{clip.sample.id}.mp4").write_bytes(encode(clip.frames, clip.quality))
    except CamcueError as error:
        return Failure(name, str(error))
    (scratch / _LEFT_OUT).write_text(json.dumps(left_out))
    return scratch.rename(finished)
