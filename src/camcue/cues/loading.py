"""The backbone that a checkpoint was trained on."""

from camcue.classifier.model import MotionClassifier
from camcue.cues.contract import Backbone


def load_backbone(classifier: MotionClassifier, weights: str | None) -> Backbone:
    # Each is imported only when chosen, to keep start-up short.
    if classifier.config.backbone == "tracks":
        from camcue.cues.tracks.backbone import TracksBackbone

        return TracksBackbone(classifier.backbone_weights)

    from camcue.cues.vggt.backbone import VGGTBackbone
    from camcue.cues.vggt.weights import load_vggt

    model = load_vggt(weights) if weights else load_vggt()
    return VGGTBackbone(model, poses=classifier.config.backbone == "vggt-poses")
