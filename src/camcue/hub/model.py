"""A classifier's checkpoint as an upload, with a card made from its config and its measured scores."""

from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import ModelCardData
from tqdm import tqdm

import camcue
from camcue.classifier.model import CHECKPOINT_FILES, MotionClassifier
from camcue.errors import CamcueError
from camcue.evaluation.metrics import instance_accuracy, micro_f1
from camcue.hub.cards import PAPER, card, terms
from camcue.hub.upload import Upload
from camcue.markdown import plain, table

_VGGT_NOTE = (
    "It needs VGGT's weights, which are not included; those of `facebook/VGGT-1B` are non-commercial."
)


def model_upload(folder: Path, repo_id: str, license: str, credit: str | None, test: str | None) -> Upload:
    """The card's scores are measured now, on the test split of the dataset `test`."""
    if not folder.is_dir():
        raise CamcueError(f"{folder} is not a checkpoint's folder.")
    model = MotionClassifier.from_pretrained(folder)
    config, backbone = model.config, model.config.backbone_name
    sizes = {name: plain(str(value)) for name, value in vars(config).items() if name != "primitives"}
    sizes["parameters"] = f"{sum(weight.numel() for weight in model.parameters()):,}"
    text = card(
        ModelCardData(
            license=license,
            library_name="camcue",
            pipeline_tag="video-classification",
            tags=["camera-motion"],
        ),
        "# A camera-motion classifier for camcue",
        "It names what the camera does in one second of video. It follows the method of "
        f"{PAPER}, and is not a model of that paper's authors.",
        _VGGT_NOTE if backbone == "vggt" else "",
        terms(license, credit),
        "## Use",
        f"```python\nimport camcue\n\n"
        f'timeline = camcue.label("clip.mp4", backbone={backbone!r}, checkpoint={repo_id!r})\n'
        f"model = camcue.MotionClassifier.from_pretrained({repo_id!r})\n```",
        "## Results",
        _results(folder, backbone, test) if test else "Not measured.",
        "## Model",
        f"Labels: {', '.join(f'`{name}`' for name in config.primitives)}.",
        table(["Setting", "Value"], sizes.items()),
    )
    return Upload("model", text, {name: folder / name for name in CHECKPOINT_FILES})


def _results(folder: Path, backbone: str, test: str) -> str:
    from camcue.dataset.store import Dataset  # only now, since it needs the `hub` extra
    from camcue.hub.dataset import SOURCES

    dataset = Dataset(test)
    if not (samples := dataset.samples("test")):
        raise CamcueError(f"{test} has no test split to measure the model on.")
    said = []
    with TemporaryDirectory() as scratch:
        clip = Path(scratch, "segment.mp4")
        for sample in tqdm(samples, "Measuring", leave=False, disable=None):
            clip.write_bytes(dataset.video(sample.id))
            timeline = camcue.label(clip, backbone=backbone, checkpoint=str(folder))
            said.append(max(timeline, key=lambda segment: segment.end - segment.start).labels)
    true = [sample.labels for sample in samples]
    scores = {"Instance accuracy": instance_accuracy(said, true), "Micro-F1": micro_f1(said, true)}
    return (
        f"On the {len(samples)} rule-labelled test segments of a camcue dataset "
        f"(seed {dataset.manifest.seed}) whose footage is {SOURCES[dataset.manifest.source][0]}:\n\n"
        + table(["Metric", "Score"], ((name, f"{score:.3f}") for name, score in scores.items()))
    )
