from functools import partial

import pytest
import torch

from camcue.cues.vggt import speed
from camcue.cues.vggt.model import VGGT
from camcue.cues.vggt.weights import load_vggt
from camcue.precision import fastest_dtype


@pytest.fixture
def compile_with(tiny_checkpoint, monkeypatch):
    """Compiles with a stand-in for Inductor, which takes a minute; the benchmark checks the real one."""

    def build(backend):
        monkeypatch.setattr(torch, "compile", partial(torch.compile, backend=backend))
        plain, compiled = (load_vggt(tiny_checkpoint, "cpu", torch.float32) for _ in range(2))
        speed.compile_blocks(compiled)
        return plain, compiled

    yield build
    torch.compiler.reset()


@torch.inference_mode()
def test_two_graphs_serve_every_block_and_size(compile_with):
    graphs = []
    plain, compiled = compile_with(lambda graph, _inputs: graphs.append(graph) or graph)
    for images in (torch.rand(2, 3, 3, 28, 42), torch.rand(5, 2, 3, 56, 56)):
        torch.testing.assert_close(compiled(images), plain(images))
    assert len(graphs) == 2


@torch.inference_mode()
def test_a_machine_that_cannot_compile_runs_all_the_same(compile_with):
    def no_compiler(_graph, _inputs):
        raise RuntimeError("no C compiler")

    plain, compiled = compile_with(no_compiler)
    images = torch.rand(2, 3, 3, 28, 42)
    torch.testing.assert_close(compiled(images), plain(images))


@pytest.mark.parametrize(
    ("device", "zero_gpu", "expected"), [("cuda", "", [512]), ("cuda", "true", []), ("cpu", "", [])]
)
def test_only_long_jobs_on_an_ordinary_gpu_compile(tiny_checkpoint, monkeypatch, device, zero_gpu, expected):
    model, compiled_at = load_vggt(tiny_checkpoint, "cpu"), []
    monkeypatch.setenv("SPACES_ZERO_GPU", zero_gpu)
    monkeypatch.setattr(VGGT, "device", torch.device(device))
    monkeypatch.setattr(speed, "compile_blocks", lambda model: compiled_at.append(model.segments_seen))
    for _ in range(100):
        speed.compile_when_it_pays(model, 16)
    assert compiled_at == expected


@pytest.mark.parametrize(("capability", "dtype"), [((7, 5), torch.float16), ((8, 0), torch.bfloat16)])
def test_older_cards_get_float16(monkeypatch, capability, dtype):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _device: capability)
    assert fastest_dtype(torch.device("cuda")) == dtype
