"""A dataset as an upload, with a card made from its own rows."""

from collections import Counter

from huggingface_hub import DatasetCardData

from camcue.dataset.questions import blind_accuracies
from camcue.dataset.sample import FRAMES, SPLITS
from camcue.dataset.schema import CONFIGS, DATASET_FORMAT, MANIFEST, PLOT, QUESTIONS, SEGMENTS
from camcue.dataset.store import Dataset
from camcue.hub.cards import PAPER, card, terms
from camcue.hub.upload import Upload
from camcue.markdown import table

# For each kind of source: what the footage is, and the licence that it is known to have.
SOURCES = {
    "renderer": ("synthetic scenes drawn by camcue's own renderer, with exact poses", "apache-2.0"),
    "multicamvideo": ("MultiCamVideo, the synthetic footage of KwaiVGI's ReCamMaster", "apache-2.0"),
    "footage": ("videos and camera poses supplied by the uploader", "unknown"),
}
_THRESHOLDS = {
    "min_rate": "the slowest move, in radians, scene depths or log focal length a second",
    "min_share": "the weakest move, as a share of the strongest",
    "min_steadiness": "a move's extent over its RMS wobble about a constant rate",
    "pivot_depths": "how far ahead an arc or a dolly zoom holds its subject, in scene depths",
}
_USAGE = """\
## Use

```python
from datasets import load_dataset

row = load_dataset({repo_id!r}, "segments", split="train")[0]
row["labels"], row["video"]["bytes"]  # the video is an MP4 file
```

With camcue, which also decodes:

```python
from camcue.dataset.store import Dataset

dataset = Dataset({repo_id!r})
frames = dataset.frames(dataset.samples("train")[0].id)
```

`poses_c2w` are camera-to-world, in OpenCV axes. The format is version {version}; camcue's `docs/datasets.md`
describes every column."""


def dataset_upload(dataset: Dataset, repo_id: str, license: str | None, credit: str | None) -> Upload:
    """`license` is a Hub identifier, and `credit` says whose footage it is."""
    manifest = dataset.manifest
    footage, known_license = SOURCES[manifest.source]
    license = license or known_license
    shards = {
        (config, split): [shard.relative_to(dataset.folder).as_posix() for shard in found]
        for config in CONFIGS
        for split in SPLITS
        if (found := dataset.shards(config, split))
    }
    # Shards are listed by name, so that no other file in the repository is taken for one.
    configs = [
        {"config_name": config, "default": config == SEGMENTS, "data_files": files}
        for config in CONFIGS
        if (files := [{"split": s, "path": names} for (c, s), names in shards.items() if c == config])
    ]
    front_matter = DatasetCardData(
        license=license,
        annotations_creators=["machine-generated"],
        task_categories=["video-classification", "visual-question-answering"],
        tags=["camera-motion", "camcue", *(["synthetic"] if manifest.source != "footage" else [])],
        configs=configs,
    )
    text = card(
        front_matter,
        "# Camera motion in one-second segments",
        f"Each segment is {FRAMES} frames of {manifest.size_px} x {manifest.size_px}, with its camera's "
        "poses and one to three labels. Directions are the camera's own: `pan_left` turns left.",
        f"**The footage is {footage}.** It was built with camcue after the method of {PAPER}. "
        "It is not the dataset of that paper's authors, and scores on the two cannot be compared.",
        terms(license, credit),
        *_contents(dataset),
        "## Labels",
        "The labels are rule-labelled from the poses, with these thresholds. No person has checked them.",
        table(
            ["Threshold", "Value", "Meaning"],
            ((n, v, _THRESHOLDS.get(n, "")) for n, v in manifest.rules.items()),
        ),
        *(_questions(dataset) if (QUESTIONS, "test") in shards else ()),
        _USAGE.format(repo_id=repo_id, version=DATASET_FORMAT),
    )
    names = [MANIFEST, PLOT, *(name for names in shards.values() for name in names)]
    return Upload("dataset", text, {name: dataset.folder / name for name in names})


def _contents(dataset: Dataset) -> list[str]:
    manifest, samples = dataset.manifest, dataset.samples()
    counts = {split: dataset.counts(split) for split in SPLITS}
    uses = Counter((name, sample.split) for sample in samples for name in sample.labels)
    copies = Counter(sample.augmentation for sample in samples if sample.augmentation)
    return [
        "## Contents",
        table(
            ["Split", *map(str.title, counts["train"])],
            ([split, *counts[split].values()] for split in SPLITS),
        ),
        f"Of {sum(manifest.before.values())} segments, at most {manifest.cap} of each combination of labels "
        f"were kept (seed {manifest.seed}). No scene is in two splits. "
        f"Augmented copies: {', '.join(f'{n} `{name}`' for name, n in sorted(copies.items())) or 'none'}. "
        f"Files or seconds skipped as unusable: {manifest.skipped}.",
        f"![Labels before and after rebalancing]({PLOT})",
        table(["Label", *SPLITS], ([name, *(uses[name, s] for s in SPLITS)] for name in manifest.primitives)),
    ]


def _questions(dataset: Dataset) -> list[str]:
    test = dataset.questions("test")
    scores = blind_accuracies(dataset.questions("train"), test)
    return [
        "## Questions",
        "Each row of the `questions` config names its `segment_id`, and has four options with one answer.",
        f"```text\n{test[0].prompt}\n```",
        f"Guessers that never see the video, on the {len(test)} test questions (chance is 25%):",
        table(["Picks", "Accuracy"], ((name, f"{score:.1%}") for name, score in scores.items())),
    ]
