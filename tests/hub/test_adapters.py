from pathlib import Path

ROOT = Path(__file__).parents[2]

# One process, since each would spend most of its time on imports.
ROUND_TRIP = """
import runpy, sys, torch
from huggingface_hub import HfApi
from camcue.cli.main import main
from camcue.language.models import load_pretrained

root = sys.argv[1]
dataset = f"{root}/tests/dataset/sample"

def push(*words):
    sys.argv = ["push_model.py", *words]
    runpy.run_path(f"{root}/hub_tools/push_model.py", run_name="__main__")

runpy.run_path(f"{root}/tests/language/random_qwen.py")["save"]("base", "qwen2.5")
HfApi().upload_folder(repo_id=HfApi().create_repo("me/base").repo_id, folder_path="base")
for base, folder in [("me/base", "adapter"), ("base", "local")]:
    assert main(["train", "lora", dataset, "--model", base, "--frames=2", "--batch=1", "-o", folder]) == 0
push("adapter", "--repo-id", "me/adapter", "--dataset", dataset)
by_id, by_folder = (load_pretrained(name)[0].state_dict() for name in ("me/adapter", "adapter"))
assert any(weight.any() for name, weight in by_id.items() if "lora_B" in name)
torch.testing.assert_close(by_id, by_folder, rtol=0, atol=0)
assert main(["evaluate", "vqa", dataset, "--model", "me/adapter", "--conditions", "blind"]) == 0
push("local", "--repo-id", "me/local")
"""


def test_a_pushed_adapter_loads_by_its_id_unless_its_base_is_a_folder(hub, tmp_path):
    done = hub.python("-c", ROUND_TRIP, ROOT, cwd=tmp_path)
    assert done.stderr.endswith("which nobody else has; train it on a Hub model.\n"), done.stderr
    assert "| me/adapter | no video |" in done.stdout and ("model", "me/local") not in hub.repos
    files = hub.repos["model", "me/adapter"].files
    assert {*files} == {"README.md", ".camcue-files.json", "adapter_config.json", "adapter_model.safetensors"}
    card = files["README.md"].decode()
    assert "base_model: me/base" in card and "2 test questions" in card and "| rank | 16 |" in card
    assert hub.repos["model", "me/base"].commit.encode() in files["adapter_config.json"]
    assert not any(str(tmp_path).encode() in content for content in files.values())
