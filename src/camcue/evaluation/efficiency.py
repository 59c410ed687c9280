"""What each pipeline costs, from decoded frames to logits."""

import gc
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path

import torch
from torch import Tensor, nn

from camcue.classifier.model import SHIPPED, MotionClassifier
from camcue.cues import BACKBONES, check_choice
from camcue.cues.loading import load_backbone
from camcue.dataset.store import Dataset
from camcue.errors import CamcueError
from camcue.evaluation.report import Report, Table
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
    logits: Callable[[Sequence[Window]], Tensor]
    sampling: Sampling
    trained: int  # parameters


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


@torch.inference_mode()
def _measure(name: str, dataset_name: str, weights: str | None, batch: int, batches: int) -> list[object]:
    import resource  # Windows lacks it

    dataset = Dataset(dataset_name)
    if not (samples := list(islice(cycle(dataset.samples()), batch))):
        raise CamcueError(f"{dataset_name} has no segments.")
    pipeline = _probe(Path(name)) if Path(name, PROBE_CONFIG).exists() else _labeller(name, weights)
    seen = windows(dataset, samples, pipeline.sampling)
    pipeline.logits(seen)  # the first batch also sets up kernels
    start_s, start_cpu_s = time.perf_counter(), time.process_time()
    for _ in range(batches):
        pipeline.logits(seen).cpu()
    wall_s, cpu_s = time.perf_counter() - start_s, time.process_time() - start_cpu_s

    gc.collect()  # backbones keep their networks private, but this process holds no others
    loaded = sum(value.numel() for value in gc.get_objects() if type(value) is nn.Parameter)
    ram_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return [
        name,
        pipeline.trained / 1e6,
        (loaded - pipeline.trained) / 1e6,
        round(ram_bytes / 1e6),
        round(torch.cuda.max_memory_allocated() / 1e6),
        round(batch * batches / wall_s, 2),
        round(1000 * cpu_s / (batch * batches)),
    ]


def _labeller(name: str, weights: str | None) -> _Pipeline:
    if name in BACKBONES:
        check_choice(name, None, None)
    classifier = MotionClassifier.from_pretrained(SHIPPED / name if name in BACKBONES else name)
    backbone = load_backbone(classifier, weights if classifier.config.backbone_name == "vggt" else None)
    trained = sum(
        weight.numel() for weight in (*classifier.parameters(), *classifier.backbone_weights.values())
    )
    return _Pipeline(lambda seen: classifier(backbone(seen).tokens), backbone.sampling, trained)


def _probe(folder: Path) -> _Pipeline:
    # Only now, so that transformers does not count towards the memory of pipelines that do without it.
    from camcue.cues.student.network import View
    from camcue.cues.student.tower import Tower

    probe = Probe.from_pretrained(folder)
    tower, view = Tower.recorded(probe.settings["tower"]), View(**probe.settings["view"])
    probe.to(tower.network.device)
    trained = sum(weight.numel() for weight in probe.parameters())
    return _Pipeline(
        lambda seen: probe(view(tower([w.frames for w in seen])[0]).float()), tower.sampling, trained
    )
