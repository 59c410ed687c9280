from pathlib import Path

import pytest
from huggingface_hub import SpaceCard
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
SCRIPT = ROOT / "hub_tools" / "push_space.py"


def requirements(path):
    lines = [line for line in path.read_text().splitlines() if line and not line.startswith("#")]
    return {requirement.name: requirement.specifier for requirement in map(Requirement, lines)}


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def front_matter():
    return SpaceCard.load(ROOT / "space" / "README.md").data


def test_the_pins_meet_the_requirements(front_matter):
    wanted = requirements(ROOT / "requirements.txt")
    pins = requirements(ROOT / "space" / "requirements.txt")
    assert front_matter.sdk_version in wanted["gradio"]
    assert pins.keys() == wanted.keys() - {"gradio", "fastapi"}  # the platform adds those
    for name, (pin,) in pins.items():
        assert pin.operator == "==" and pin.version in wanted[name], name
    assert str(pins["torch"])[2:] in ("2.9.1", "2.10.0", "2.11.0")  # those that ZeroGPU supports


def test_the_front_matter_suits_the_platform(front_matter):
    assert (front_matter.sdk, front_matter.app_file) == ("gradio", "app.py")
    assert front_matter.python_version == "3.12"
    assert len(front_matter["short_description"]) <= 60


def test_a_push_creates_a_private_space_with_the_staged_files(hub, tmp_path):
    done = hub.python(SCRIPT, "me/demo", "--hardware", "zero-a10g", "--stage", tmp_path / "staged")
    assert (done.returncode, done.stdout) == (0, f"{hub.url}/spaces/me/demo\n"), done.stderr
    space = hub.repos["space", "me/demo"]
    assert (space.visibility, space.hardware) == ("private", "zero-a10g")
    assert space.files == contents(tmp_path / "staged")
    assert {path.split("/")[0] for path in space.files} == {
        *("app.py", "LICENSE", "README.md", "requirements.txt", "space", "src")
    }
    assert space.files["requirements.txt"] == (ROOT / "space" / "requirements.txt").read_bytes()
    assert "src/camcue/classifier/checkpoints/vggt/model.safetensors" in space.files
    assert "src/camcue/demo/panels.html" in space.files
    assert any(path.endswith(".mp4") for path in space.files)
    assert not any("__pycache__" in path for path in space.files)


def test_a_second_push_removes_old_code_and_changes_only_what_is_asked(hub):
    assert hub.python(SCRIPT, "me/demo", "--public", "--hardware", "t4-small").returncode == 0
    space = hub.repos["space", "me/demo"]
    space.files |= {"src/camcue/demo/old.py": b"", "packages.txt": b"git"}

    assert hub.python(SCRIPT, "me/demo").returncode == 0
    assert (space.visibility, space.hardware) == ("public", "t4-small")
    assert "src/camcue/demo/old.py" not in space.files and "packages.txt" in space.files

    assert hub.python(SCRIPT, "me/demo", "--hardware", "l4x1").returncode == 0
    assert space.hardware == "l4x1"


def test_a_dry_run_needs_no_token_and_sends_nothing(hub):
    done = hub.python(SCRIPT, "me/demo", "--dry-run", token="")
    assert done.returncode == 0
    assert "app.py" in done.stdout.splitlines() and "to me/demo: private if new" in done.stdout
    assert hub.requests == []


def test_a_missing_token_fails_before_any_work(hub, tmp_path):
    done = hub.python(SCRIPT, "me/demo", "--stage", tmp_path / "staged", token="")
    assert done.returncode == 1
    assert (
        done.stderr == "push_space: There is no Hugging Face token: run `hf auth login`, or set HF_TOKEN.\n"
    )
    assert hub.requests == [] and not (tmp_path / "staged").exists()


def test_a_refusal_is_one_sentence(hub):
    done = hub.python(SCRIPT, "me/demo", token="hf_wrong")
    assert (done.returncode, done.stderr) == (
        1,
        "push_space: The Hub refused me/demo: Invalid credentials.\n",
    )


def test_staging_never_overwrites(hub, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    done = hub.python(SCRIPT, "me/demo", "--dry-run", "--stage", tmp_path)
    assert done.returncode == 1 and "is not empty" in done.stderr
    assert contents(tmp_path) == {"README.md": b"mine"}
