import inspect
import pickle
import socket
from unittest import mock

import numpy as np
import pytest
import torch

from camcue.demo import limits
from camcue.demo.analysis import Analyst, Job, gpu_seconds
from camcue.demo.loading import Models, offered_backbones
from camcue.errors import ModelError, VideoError
from camcue.labelling import Labeller
from camcue.language.describe import MAX_PARTS
from camcue.video.write import write_video


class ZeroGPU:
    """As with `spaces.GPU`, everything that crosses is pickled. Inside, no video may be opened."""

    def __init__(self):
        self.durations_s = []

    def __call__(self, duration):
        def decorate(function):
            assert inspect.isgeneratorfunction(function) and not inspect.ismethod(function)

            def call(*args):
                self.durations_s.append(duration(*args))
                with mock.patch("av.open", side_effect=AssertionError("decoding on the GPU's clock")):
                    sent = [pickle.dumps(value) for value in function(*pickle.loads(pickle.dumps(args)))]
                yield from map(pickle.loads, sent)

            return call

        return decorate


def result(analyst, clip, backbone="tracks"):
    *_, last = analyst(clip, backbone, True)
    assert last.activity == ""
    return last


def test_vggt_is_the_default_on_a_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert offered_backbones(None, None) == ("tracks",)
    assert offered_backbones("vggt", None) == offered_backbones(None, "model.pt") == ("vggt", "tracks")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert offered_backbones(None, None) == ("vggt", "tracks")
    assert offered_backbones("tracks", None) == ("tracks",)
    assert offered_backbones("student", None) == ("student", "tracks")


@pytest.mark.parametrize("backbone", ["vggt", "tracks"])
def test_one_gpu_call_gives_the_same_answer(backbone, puppet_models, tiny_checkpoint, clips):
    models, gpu = puppet_models(("vggt", "tracks"), weights=tiny_checkpoint), ZeroGPU()
    borrowed, local = (result(Analyst(models, way), clips["left"], backbone) for way in (gpu, None))
    assert gpu.durations_s == [19]
    assert (borrowed.timeline.backbone, len(borrowed.timeline), borrowed.problems) == (backbone, 3, ())
    assert (borrowed.timeline, borrowed.descriptions) == (local.timeline, local.descriptions)


def test_the_longest_clip_fits_an_anonymous_quota():
    assert gpu_seconds(Job("", "vggt", True, (None,) * 2 * limits.MAX_LENGTH_S, (None,) * MAX_PARTS)) <= 120


def test_an_error_on_the_gpu_keeps_its_sentence(puppet_models, puppet, clips, monkeypatch):
    monkeypatch.setattr(puppet, "write", mock.Mock(side_effect=ModelError("It ran out of memory.")))
    last = result(Analyst(puppet_models(), ZeroGPU()), clips["left"])
    assert (last.problems, len(last.timeline)) == (("It ran out of memory.",), 3)


def test_tracks_stand_in_for_a_missing_vggt(puppet_models, clips, tmp_path):
    models = puppet_models(("vggt", "tracks"), weights=str(tmp_path / "model.pt"))
    last = result(Analyst(models), clips["left"], "vggt")
    (problem,) = last.problems
    assert problem.startswith("There are no VGGT weights") and last.timeline.backbone == "tracks"
    assert str(tmp_path) not in problem


def test_the_motion_does_not_wait_for_the_language_model(clips, puppet):
    models = Models(["tracks"])
    models.labellers["tracks"].set_result(Labeller())
    snapshots = Analyst(models)(clips["left"], "tracks", True)
    waiting = next(now for now in snapshots if now.activity.startswith("Loading the language model"))
    assert [span.caption for span in waiting.timeline.spans()] == ["pan left", "static"]
    models.videollm.set_result(puppet)
    assert list(snapshots)[-1].descriptions.texts["baseline"] == puppet.text


@pytest.mark.parametrize("gpu", [None, ZeroGPU()])
def test_the_motion_survives_a_model_that_cannot_load(gpu, clips, tmp_path):
    models = Models(["tracks"], model=str(tmp_path))
    models.load()
    last = result(Analyst(models, gpu), clips["left"])
    (problem,) = last.problems
    assert problem.startswith(f"Cannot load {tmp_path.name}:")
    assert (len(last.timeline), last.descriptions) == (3, None)


def test_visitors_do_not_learn_the_servers_address(clips, caplog):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}/v1"
        models = Models(["tracks"], server=f"http://me:secret@{address}?key=secret")
        models.load()
    assert result(Analyst(models), clips["left"]).problems == ("Cannot reach a server.",)
    assert address in caplog.text and "secret" not in caplog.text


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        ((1, 2400, 4200), "is 4200 x 2400 pixels, and the demo's limit is 4K"),
        ((62, 16, 16), "is 62 s long, and the demo's limit is 60 s"),
    ],
)
def test_a_clip_past_the_limits_is_refused_before_any_model_is_needed(shape, cause, tmp_path):
    write_video(tmp_path / "big.mp4", np.zeros((*shape, 3), np.uint8), fps=1)
    last = result(Analyst(Models(["tracks"])), tmp_path / "big.mp4")
    assert last.problems == (f"big.mp4 {cause}; the camcue label command has no such limit.",)


@pytest.mark.parametrize(
    ("limit", "cause"), [("MAX_LENGTH_S", "is longer"), ("_MAX_DECODING_S", "to decode")]
)
def test_reading_stops_at_the_limits_whatever_the_header_said(limit, cause, clips, monkeypatch):
    monkeypatch.setattr(limits, limit, -1)
    with pytest.raises(VideoError, match=cause):
        next(limits.within_limits(clips["left"], Labeller().read(clips["left"])))
