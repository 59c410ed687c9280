from camcue.classifier.model import SHIPPED

COMPARE = """
import sys, torch, camcue

by_id, by_folder = map(camcue.MotionClassifier.from_pretrained, sys.argv[1:])
tokens = torch.randn(4, 8, by_folder.config.token_width)
assert by_id.config == by_folder.config
torch.testing.assert_close(by_id(tokens), by_folder(tokens), rtol=0, atol=0)
torch.testing.assert_close(by_id.backbone_weights, by_folder.backbone_weights, rtol=0, atol=0)
try:
    camcue.MotionClassifier.from_pretrained("me/missing")
except camcue.ModelError as error:
    print(error)
"""


def test_a_hub_id_gives_the_same_predictions_as_the_folder(hub):
    folder = SHIPPED / "tracks"
    hub.add(
        "model", "me/motion", {file.name: file.read_bytes() for file in folder.iterdir()} | {"x.pt": b"x"}
    )
    done = hub.python("-c", COMPARE, "me/motion", folder)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("me/missing is neither")
    fetched = {
        path.split("/")[-1] for method, path in hub.requests if method == "GET" and "/resolve/" in path
    }
    assert fetched == {"config.json", "model.safetensors"}
