"""Segments per second and peak memory of VGGT's camera path, beside plain eager runs.

Exits with status 1 if a faster run disagrees with float32. Weights are random unless given.
"""

import argparse
import resource
import sys
import time
from dataclasses import dataclass

import numpy as np
import torch

from camcue.cues.vggt.cameras import GPU_BATCH_SIZE, Cameras, estimate_cameras
from camcue.cues.vggt.model import VGGT, Sizes
from camcue.cues.vggt.speed import compile_blocks
from camcue.cues.vggt.weights import load_vggt
from camcue.errors import ModelError
from camcue.precision import fastest_dtype
from camcue.video.segments import Window

FRAMES = 8
TIMED_BATCHES = 5
TOLERANCE = 0.05  # relative L2; bfloat16 alone moves the tokens of a full-size model by about 0.01
SMALL = Sizes(width=128, heads=2, embedder_depth=2, aggregator_depth=2, head_depth=1)


@dataclass(frozen=True)
class Run:
    cameras: Cameras
    warm_up_s: float
    segments_per_s: float
    peak_gb: float


def measure(model: VGGT, windows: list[Window]) -> Run:
    """From uint8 frames in host memory to paths in host memory, so the clock needs no synchronising."""
    on_gpu = model.device.type == "cuda"
    start_s = time.perf_counter()
    cameras = estimate_cameras(model, windows, len(windows))
    if on_gpu:
        torch.cuda.reset_peak_memory_stats()
    warm_s = time.perf_counter()
    for _ in range(TIMED_BATCHES):
        estimate_cameras(model, windows, len(windows))
    segments_per_s = TIMED_BATCHES * len(windows) / (time.perf_counter() - warm_s)
    peak_rss = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    peak_bytes = torch.cuda.max_memory_allocated() if on_gpu else peak_rss
    return Run(cameras, warm_s - start_s, segments_per_s, peak_bytes / 1e9)


def relative_errors(cameras: Cameras, exact: Cameras) -> list[float]:
    """Of the tokens and of the rotations."""
    pairs = [
        (cameras.tokens.numpy(), exact.tokens.numpy()),
        (cameras.path.rotations_c2w, exact.path.rotations_c2w),
    ]
    return [float(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)) for ours, theirs in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--weights", help="a Hub id, file or folder")
    choice.add_argument("--small", action="store_true", help="a toy model, to try this script on a CPU")
    parser.add_argument("--batch", type=int, default=GPU_BATCH_SIZE, help="segments at a time")
    parser.add_argument("--side", type=int, default=336, help="of the square frames, in pixels")
    args = parser.parse_args()

    torch.manual_seed(0)
    if args.weights:
        model = load_vggt(args.weights, dtype=torch.float32)
    elif args.small or torch.cuda.is_available():
        with torch.device("cuda" if torch.cuda.is_available() else "cpu"):
            model = VGGT(SMALL if args.small else Sizes()).requires_grad_(False)
    else:
        parser.error("there is no GPU, and the full model would take hours; add --small")
    shape = (args.batch, FRAMES, args.side, args.side, 3)
    clips = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    windows = [Window(0, 0.0, 1.0, np.arange(FRAMES) / FRAMES, frames) for frames in clips]

    dtype = fastest_dtype(model.device)
    precision = str(dtype).removeprefix("torch.")
    model.segments_seen = -sys.maxsize  # so that an eager run never starts compiling by itself
    runs = {}
    for name, step in [
        ("plain eager, float32", lambda: None),
        (f"eager, {precision}", lambda: model.set_precision(dtype)),
        (f"compiled, {precision}", lambda: compile_blocks(model)),
    ]:
        step()
        runs[name] = measure(model, windows)

    on_gpu = model.device.type == "cuda"
    device = torch.cuda.get_device_name() if on_gpu else "CPU (memory is the process's peak so far)"
    print(f"{device}, torch {torch.__version__}, batch {args.batch}, {FRAMES} x {args.side} x {args.side}")
    print(f"{'run':22}segments/s  peak GB  warm-up s  token error  rotation error")
    agree = True
    for name, run in runs.items():
        errors = relative_errors(run.cameras, runs["plain eager, float32"].cameras)
        agree &= all(error <= TOLERANCE for error in errors)
        print(
            f"{name:22}{run.segments_per_s:10.1f}{run.peak_gb:9.2f}{run.warm_up_s:11.1f}"
            f"{errors[0]:13.4f}{errors[1]:16.4f}"
        )
    if not agree:
        sys.exit(f"The outputs differ by more than {TOLERANCE}.")
    print("The outputs agree.")


if __name__ == "__main__":
    try:
        main()
    except ModelError as error:
        sys.exit(str(error))
