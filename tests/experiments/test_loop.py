import pytest
import torch
from torch import nn

from camcue import precision
from camcue.errors import CamcueError
from camcue.training.folders import claim
from camcue.training.loop import Fitting, Schedule, fit, fit_epochs
from camcue.training.processes import batch_rows

INPUTS = torch.randn(10, 4, generator=torch.Generator().manual_seed(0))


def line(outputs=1):
    torch.manual_seed(0)
    return nn.Linear(4, outputs)


def error(model, rows):
    return (model(INPUTS[rows]) - INPUTS[rows, :1]).square().mean()


def test_the_loss_falls(tmp_path):
    model = line()
    losses = fit_epochs(model, lambda rows: error(model, rows), 10, Fitting(50, 4, 0.05), tmp_path / "state")
    assert len(losses) == 125
    assert max(losses[-5:]) < losses[0] / 100


@pytest.mark.parametrize("batch", [4, 25])
def test_each_epoch_holds_every_example_once_in_a_new_order(batch):
    epochs = torch.cat([batch_rows(10, batch, 0, step) for step in range(100 // batch)]).view(10, 10)
    assert (epochs.sort().values == torch.arange(10)).all()
    assert len(epochs.unique(dim=0)) == 10


def test_a_loss_in_parts_trains_as_the_whole(tmp_path):
    whole, parted, rows = line(), line(), torch.arange(10)
    fit(whole, lambda _: error(whole, rows), Schedule(5, 0.1, warmup_steps=0), tmp_path / "whole")
    fit(
        parted,
        lambda _: (error(parted, half) / 2 for half in rows.split(5)),
        Schedule(5, 0.1, warmup_steps=0),
        tmp_path / "parted",
    )
    torch.testing.assert_close(parted.state_dict(), whole.state_dict())


def test_divergence_stops_the_run_before_anything_is_saved(tmp_path):
    model = line()
    with pytest.raises(CamcueError, match="diverged at step 0"):
        fit(model, lambda _: error(model, [0]) * torch.inf, Schedule(1, 0.1), tmp_path / "state")
    assert not any(tmp_path.iterdir())


def test_a_damaged_state_or_another_models_is_refused(tmp_path):
    def run(model):
        fit(model, lambda _: error(model, [0]), Schedule(1, 0.1), tmp_path / "state")

    run(line())
    with pytest.raises(CamcueError, match="another model's"):
        run(line(outputs=2))
    (tmp_path / "state").write_bytes((tmp_path / "state").read_bytes()[:100])
    with pytest.raises(CamcueError, match="damaged"):
        run(line())


def test_a_folder_belongs_to_one_run(tmp_path):
    for _ in range(2):
        claim(tmp_path / "run", {"seed": 0, "epochs": (1, 2)})
    with pytest.raises(CamcueError, match="differs from this one in seed;"):
        claim(tmp_path / "run", {"seed": 1, "epochs": (1, 2)})
    for taken in (tmp_path, tmp_path / "run/recipe.json"):
        with pytest.raises(CamcueError, match="something other than this run"):
            claim(taken, {"seed": 0})


@pytest.mark.parametrize("native", [torch.float32, torch.bfloat16])
def test_muon_computes_in_bfloat16_only_where_that_is_native(tmp_path, monkeypatch, native):
    monkeypatch.setattr(precision, "fastest_dtype", lambda _: native)
    addmm, used = torch.addmm, set()
    monkeypatch.setattr(
        torch, "addmm", lambda x, *rest, **options: used.add(x.dtype) or addmm(x, *rest, **options)
    )
    model = nn.Linear(32, 32)
    fit(model, lambda _: model(torch.ones(32)).square().mean(), Schedule(1, 0.01), tmp_path / "state")
    assert used == {native}
