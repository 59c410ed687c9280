"""`camcue.label` beside a bare decode and the Farneback baseline, for `speed.py`. Start-up is left out."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import av
import cv2
import numpy as np

import camcue
from camcue.corpus import worker_pool
from camcue.video.decode import probe

_REPEATS = 2


def decode(video: Path) -> None:
    with av.open(str(video)) as container:
        container.streams.video[0].codec_context.thread_count = 1
        for _ in container.decode(video=0):
            pass


def farneback(video: Path) -> list[np.ndarray]:
    """The median of dense flow, at the clip's own size, between frames half a second apart."""
    medians, last, due_s = [], None, -np.inf
    with av.open(str(video)) as container:
        container.streams.video[0].codec_context.thread_count = 1
        for frame in container.decode(video=0):
            if (time_s := frame.time or 0.0) < due_s - 1e-3:
                continue
            grey = frame.to_ndarray(format="gray")
            if last is not None:
                flow = cv2.calcOpticalFlowFarneback(last, grey, np.empty(0), 0.5, 3, 15, 3, 5, 1.2, 0)
                medians.append(np.median(flow, axis=(0, 1)))
            last, due_s = grey, time_s + 0.5
    return medians


def race(baseline: Callable[[Path], object], lots: dict[str, Sequence[Path]]) -> list[list[object]]:
    """For each lot of videos: both times in milliseconds for a second of video, on one core."""
    rows: list[list[object]] = []
    with worker_pool(1) as pool:
        pool.submit(camcue.label, next(iter(lots.values()))[0]).result()
        for name, videos in lots.items():
            length_s = sum(probe(video).duration_s for video in videos)
            turns = [
                [pool.submit(_time, method, videos) for method in (baseline, camcue.label)]
                for _ in range(_REPEATS)
            ]
            theirs, ours = (
                np.min([[future.result() for future in turn] for turn in turns], axis=0) * 1000 / length_s
            )
            rows.append(
                [
                    name,
                    f"{length_s:.0f}",
                    f"{theirs:.1f}",
                    f"{ours:.1f}",
                    f"{ours / theirs:.2f}",
                    f"{theirs / ours:.2f}",
                ]
            )
    return rows


def _time(method: Callable[[Path], object], videos: Sequence[Path]) -> float:
    start_s = time.perf_counter()
    for video in videos:
        method(video)
    return time.perf_counter() - start_s
