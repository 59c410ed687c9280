"""What each pipeline costs, from decoded frames to labels."""

import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path

import torch
from torch import nn

from camcue.classifier.constraints import decode
from camcue.classifier.model import MotionClassifier
from camcue.cues import BACKBONES
from camcue.dataset.store import Dataset
from camcue.errors import CamcueError
from camcue.evaluation.report import Report, Table
from camcue.labelling import Labeller
from camcue.training.folders import claim
from camcue.training.probe import PROBE_CONFIG, Probe
from camcue.training.tokens import windows
from camcue.video.segments import Sampling, Window

_HEADER = (
    "Pipeline",
    "Trained, M",
    "Frozen, M",
    "Peak RAM, MB",
    "Peak GPU, MB",
    "Segments/s",
    "CPU ms a segment",
)


@dataclass(frozen=True)
class _Pipeline:
    label: Callable[[Sequence[Window]], object]
    sampling: Sampling
    networks: Iterable[nn.Module]


def efficiency(
    pipelines: Sequence[str], dataset: str, weights: str | None, batch: int, batches: int, folder: Path | None
) -> Report:
    """A pipeline is a shipped backbone's name, a checkpoint or a probe's folder; `weights` are VGGT's."""
    settings = {"experiment": "efficiency", "dataset": dataset, "pipelines": pipelines, "batch": batch}
    if folder:
        claim(folder, settings)
    rows = []
    for name in pipelines:
        # A process each, and not a child of this one, whose peak memory it would inherit.
        with ProcessPoolExecutor(1, get_context("forkserver")) as process:
            rows.append(process.submit(_measure, name, dataset, weights, batch, batches).result())
    machine = torch.cuda.get_device_name() if torch.cuda.is_available() else "no GPU"
    title = f"{batches} batches of {batch} segments; CPU threads: {torch.get_num_threads()}; {machine}"
    report = Report(settings, [Table(title, _HEADER, rows)])
    if folder:
        report.save(folder, "efficiency")
    return report


@torch.no_grad()
def _measure(name: str, dataset_name: str, weights: str | None, batch: int, batches: int) -> list[object]:
    import resource  # Windows lacks it

    dataset = Dataset(dataset_name)
    if not (samples := list(islice(cycle(dataset.samples()), batch))):
        raise CamcueError(f"{dataset_name} has no segments.")
    pipeline = _probe(Path(name)) if Path(name, PROBE_CONFIG).exists() else _labeller(name, weights)
    seen = list(windows(dataset, samples, pipeline.sampling))
    pipeline.label(seen)  # the first batch also sets up kernels
    start_s, start_cpu_s = time.perf_counter(), time.process_time()
    for _ in range(batches):
        pipeline.label(seen)
    wall_s, cpu_s = time.perf_counter() - start_s, time.process_time() - start_cpu_s

    parameters = [weight for network in pipeline.networks for weight in network.parameters()]
    ram_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return [
        name,
        sum(weight.numel() for weight in parameters if weight.requires_grad) / 1e6,
        sum(weight.numel() for weight in parameters if not weight.requires_grad) / 1e6,
        round(ram_bytes / 1e6),
        round(torch.cuda.max_memory_allocated() / 1e6),
        round(batch * batches / wall_s, 2),
        round(1000 * cpu_s / (batch * batches)),
    ]


def _labeller(name: str, weights: str | None) -> _Pipeline:
    checkpoint = None if name in BACKBONES else name
    backbone = MotionClassifier.from_pretrained(name).config.backbone_name if checkpoint else name
    labeller = Labeller(backbone, checkpoint, weights if backbone == "vggt" else None)
    networks = [part for part in vars(labeller.backbone).values() if isinstance(part, nn.Module)]
    label = partial(labeller.label_windows, name)
    return _Pipeline(label, labeller.backbone.sampling, [labeller.classifier, *networks])


def _probe(folder: Path) -> _Pipeline:
    # Only now, so that transformers does not count towards the memory of pipelines that do without it.
    from camcue.cues.student.network import View
    from camcue.cues.student.tower import Tower

    probe = Probe.from_pretrained(folder)
    tower, view = Tower.recorded(probe.settings["tower"]), View(**probe.settings["view"])
    probe.to(tower.network.device)

    def label(seen: Sequence[Window]) -> object:
        (features,) = tower([window.frames for window in seen])
        return decode(probe(view(features).float()), tuple(probe.settings["primitives"]))

    return _Pipeline(label, tower.sampling, [probe, tower])
