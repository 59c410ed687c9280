"""The backbone that a checkpoint was trained on."""

from pathlib import Path

from camcue.classifier.model import MotionClassifier
from camcue.cues.contract import Backbone
from camcue.errors import ModelError
from camcue.storage import files_sha256

_VGGT = "facebook/VGGT-1B"


def load_backbone(classifier: MotionClassifier, weights: str | None) -> Backbone:
    """`weights` says where the frozen network is: VGGT, or the VideoLLM whose tower a student reads."""
    kind, settings = classifier.config.backbone, classifier.config.backbone_settings
    # Each is imported only when chosen, to keep start-up short.
    if kind == "tracks":
        from camcue.cues.tracks.backbone import TracksBackbone

        return TracksBackbone(classifier.backbone_weights, settings.get("views", 1))

    if kind == "student":
        from camcue.cues.student.backbone import StudentBackbone

        return StudentBackbone(settings, classifier.backbone_weights, weights)

    from camcue.cues.vggt.backbone import VGGTBackbone
    from camcue.cues.vggt.weights import load_vggt

    source = weights or settings.get("weights", _VGGT)
    # Poses mean the same from any VGGT; its tokens do not.
    if "sha256" in settings and vggt_record(source)["sha256"] != settings["sha256"]:
        raise ModelError(f"{source} is not the file of VGGT's weights that the checkpoint was trained on.")
    return VGGTBackbone(load_vggt(source), poses=kind == "vggt-poses")


def vggt_record(weights: str | None) -> dict[str, str]:
    """The `backbone_settings` of a classifier that reads the tokens of these weights."""
    from camcue.cues.vggt.sources import find_checkpoint

    source = weights or _VGGT
    place = Path(source).expanduser()
    return {
        "weights": str(place.resolve()) if place.exists() else source,
        "sha256": files_sha256([find_checkpoint(source)]),
    }
