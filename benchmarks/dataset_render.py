"""Times a whole build from the renderer at 8 x 336 x 336: planning, drawing, encoding and packing.

python benchmarks/dataset_render.py
"""

import argparse
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from camcue.corpus import cores
from camcue.dataset.build import Recipe, build
from camcue.dataset.rendered import Renderer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--segments", type=int, default=500)
    segments = parser.parse_args().segments
    with TemporaryDirectory() as folder:
        start_s, start_cpu_s = time.perf_counter(), sum(os.times()[:4])
        build(Renderer(segments), Recipe(), Path(folder), cores())
        wall_s, cpu_s = time.perf_counter() - start_s, sum(os.times()[:4]) - start_cpu_s
    print(
        f"{segments} segments on {cores()} cores in {wall_s:.1f} s: {segments / wall_s:.2f} a second, "
        f"{cpu_s / segments:.3f} s of CPU each"
    )


if __name__ == "__main__":
    main()
