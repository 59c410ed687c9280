"""Times labelling beside the Farneback baseline and a bare decode, on the same clips and cores.

    python benchmarks/label_speed.py CLIPS...

Start-up is left out: each worker has labelled one clip before the clock starts.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import av
import cv2
import numpy as np

import camcue
from camcue.corpus import cores, find_videos, worker_pool
from camcue.video.decode import probe


def decode(video: Path) -> None:
    with av.open(str(video)) as container:
        for _ in container.decode(video=0):
            pass


def farneback(video: Path) -> list[np.ndarray]:
    """The median of dense flow, at the clip's own size, between frames half a second apart."""
    medians, last, due_s = [], None, -np.inf
    with av.open(str(video)) as container:
        for frame in container.decode(video=0):
            if frame.time < due_s - 1e-3:
                continue
            grey = frame.to_ndarray(format="gray")
            if last is not None:
                flow = cv2.calcOpticalFlowFarneback(last, grey, np.empty(0), 0.5, 3, 15, 3, 5, 1.2, 0)
                medians.append(np.median(flow, axis=(0, 1)))
            last, due_s = grey, frame.time + 0.5
    return medians


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--jobs", type=int, default=cores())
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    videos = find_videos(args.paths)
    footage_s = sum(probe(video).duration_s for video in videos)
    methods: dict[str, Callable[[Path], object]] = {
        "bare decode": decode,
        "Farneback": farneback,
        "camcue": camcue.label,
    }

    best_s = dict.fromkeys(methods, np.inf)
    with worker_pool(args.jobs) as pool:
        list(pool.map(camcue.label, videos[:1] * args.jobs))
        for _ in range(args.repeats):
            for name, method in methods.items():
                start = time.perf_counter()
                list(pool.map(method, videos))
                best_s[name] = min(best_s[name], time.perf_counter() - start)

    print(f"{len(videos)} clips, {footage_s:.0f} s of video, {args.jobs} processes, best of {args.repeats}")
    for name, seconds in best_s.items():
        speed = best_s["Farneback"] / seconds
        print(f"{name:12} {seconds:6.2f} s  {1000 * seconds / footage_s:6.1f} ms a second  {speed:5.2f}x")


if __name__ == "__main__":
    main()
