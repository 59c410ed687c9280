"""A LoRA adapter as an upload, with a card made from its recipe and its measured score."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import ModelCardData

from camcue.dataset.quiz import Quiz
from camcue.dataset.store import Dataset
from camcue.errors import CamcueError
from camcue.evaluation.vqa_report import score_alone
from camcue.hub.cards import PAPER, card, terms
from camcue.hub.upload import Upload
from camcue.language.adapters import ADAPTER_FILES
from camcue.language.revisions import model_record
from camcue.markdown import plain, table

_SETTINGS = "questions", "frames", "rank", "dropout", "epochs", "batch", "learning_rate", "optimizer", "seed"


def adapter_upload(folder: Path, repo_id: str, license: str, credit: str | None, test: str | None) -> Upload:
    """The card's score is measured now, on the test questions of the dataset `test`."""
    base = model_record(str(folder))["base"]
    if Path(base).is_absolute():
        raise CamcueError(
            f"{folder} adapts the folder {base}, which nobody else has; train it on a Hub model."
        )
    try:
        recipe = json.loads((folder / "recipe.json").read_bytes())
        settings = {name: recipe[name] for name in _SETTINGS}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise CamcueError(
            f"{folder} was not made by `camcue train lora`: it has no usable recipe."
        ) from error
    text = card(
        ModelCardData(
            license=license,
            library_name="peft",
            base_model=base,
            pipeline_tag="video-text-to-text",
            tags=["camera-motion", "lora"],
        ),
        "# A camera-motion LoRA adapter for camcue",
        f"It fine-tunes {plain(base)} on four-option questions about the camera's motion, after the "
        f"benchmark of {PAPER}. It is not a model of that paper's authors.",
        f"{terms(license, credit)} The base model is not included, and has its own.",
        "## Use",
        f"```sh\ncamcue evaluate vqa DATASET --model {repo_id} --frames {int(settings['frames'])}\n```",
        "## Results",
        _results(folder, Quiz(Dataset(test), "test", settings["frames"])) if test else "Not measured.",
        "## Training",
        table(["Setting", "Value"], ((plain(name), plain(str(value))) for name, value in settings.items())),
    )
    return Upload("model", text, {name: folder / name for name in ADAPTER_FILES})


def _results(folder: Path, quiz: Quiz) -> str:
    with TemporaryDirectory() as cache:
        (scores,) = score_alone(str(folder), quiz, Path(cache)).tables
    (row,) = (dict(zip(scores.header, row, strict=True)) for row in scores.rows)
    return f"{scores.title}.\n\n" + table(
        ["Accuracy", "Unparsed"], [[f"{row['Accuracy']:.3f}", row["Unparsed"]]]
    )
