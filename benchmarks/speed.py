"""Times each feature through each interface, beside its baseline and on the same cores. Needs Linux.

    python benchmarks/speed.py runs/speed [--footage CLIPS] [--only PART...]

The inputs are kept in the folder. Run it on a machine that is doing nothing else.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from speed_decoding import decode, farneback, race
from speed_demo import footprints, waits
from speed_inputs import CODECS, EXAMPLES, SIZES, copies, video

from camcue.corpus import find_videos
from camcue.evaluation.report import Table

ROOT = Path(__file__).parents[1]
CAMCUE = Path(sys.executable).with_name("camcue")
_RACE = ["Videos", "Seconds", "Baseline", "camcue", "Times as long", "Times as fast"]


@dataclass(frozen=True)
class Cost:
    wall_s: float
    peak_mb: float  # of all its processes together


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Processes that start inside it inherit the limit."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def cost(*command: object, cores: int = 2) -> Cost:
    """A whole process, in an empty working folder."""
    with TemporaryDirectory() as scratch:
        start_s, peak = time.perf_counter(), 0
        with on_cores(cores):
            process = psutil.Popen(list(map(str, command)), cwd=scratch, stdout=subprocess.DEVNULL)
        while True:
            with suppress(psutil.TimeoutExpired):
                if status := process.wait(0.25):
                    raise subprocess.CalledProcessError(status, str(command))
                return Cost(time.perf_counter() - start_s, peak / 1e6)
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(True))))


def label(source: Path, cores: int = 2) -> Cost:
    return cost(CAMCUE, "label", source, "-o", "out.jsonl", cores=cores)


def footage(args: argparse.Namespace) -> Table:
    with on_cores(1):
        rows = race(farneback, {args.footage.name: find_videos([args.footage])})
    return Table("`camcue.label` against Farneback flow: ms for a second of video, on one core", _RACE, rows)


def codecs(args: argparse.Namespace) -> Table:
    lengths_s = {"480p": 60, "1080p": 20, "4K": 9}
    wanted = [(size, codec, lengths_s[size]) for size in SIZES for codec in CODECS] + [("1080p", "H.264", 2)]
    lots = {f"{size} {codec}, {s} s": [video(args.folder, size, codec, s)] for size, codec, s in wanted}
    with on_cores(1):
        rows = race(decode, dict(lots))
    return Table("`camcue.label` against a bare decode: ms for a second of video, on one core", _RACE, rows)


def cores(args: argparse.Namespace) -> Table:
    sources = {
        "400 clips of 5 s, 480p": copies(video(args.folder, "480p", "H.264", 5), 400),
        "one clip of 8 minutes, 1080p": video(args.folder, "1080p", "H.264", 480),
        "one clip of 12 minutes, 480p": video(args.folder, "480p", "H.264", 720),
        "one clip of an hour, 480p": video(args.folder, "480p", "H.264", 3600),
    }
    rows = []
    for name, source in sources.items():
        turns = [[label(source, count).wall_s for count in (1, 2)] for _ in range(2)]
        one_s, two_s = map(min, *turns)
        rows.append([name, f"{one_s:.1f}", f"{two_s:.1f}", f"{one_s / two_s:.2f}"])
    return Table("`camcue label`, whole process", ["Input", "1 core, s", "2 cores, s", "Times as fast"], rows)


def growth(args: argparse.Namespace) -> Table:
    clip = video(args.folder, "480p", "H.264", 0.5)
    pairs = {
        "1,000 and 10,000 clips of 0.5 s": [copies(clip, count) for count in (1000, 10_000)],
        "a film of 12 minutes and of 2 hours": [video(args.folder, "480p", "H.264", s) for s in (720, 7200)],
    }
    rows = []
    for name, sources in pairs.items():
        small, large = map(label, sources)
        rows.append([name, _both(small.wall_s, large.wall_s), _both(small.peak_mb, large.peak_mb)])
    return Table("`camcue label` at 480p, whole process, on 2 cores", ["Input", "Seconds", "Peak MB"], rows)


def interfaces(args: argparse.Namespace) -> Table:
    """Each beside the least that any program would have to do for it."""
    clips = copies(video(args.folder, "480p", "H.264", 5), 100)
    results = args.folder / "results.jsonl"
    cost(CAMCUE, "label", clips, "-o", args.folder / "clips.jsonl")
    rows = (args.folder / "clips.jsonl").read_text()
    results.write_text("".join(rows.replace(".mp4", f"-{copy}.mp4") for copy in range(200)))
    parse = _python(f"import json\nfor line in open({str(results)!r}): json.loads(line)")
    paths = f"import camcue, datasets, glob; paths = glob.glob({str(clips / '*')!r})"
    paths += "; datasets.disable_progress_bars()"
    render = (
        "from camcue.data.examples import scripted_path; from camcue.data.render import make_scene, render\n"
        "path = scripted_path([(('arc_cw',), 1)], 7)\n"
        "for scene in map(make_scene, range(5)): [list(render(scene, path, (336, 336))) for _ in range(10)]"
    )
    pairs = {
        ("`camcue label`, a 5 s clip", "`import torch`"): (
            [CAMCUE, "label", EXAMPLES[0]],
            _python("import torch"),
        ),
        ("`camcue --help`", "an empty Python"): ([CAMCUE, "--help"], _python("")),
        ("`RowLabeller`, 100 clips", "a loop of `camcue.label`"): (
            _python(f"{paths}; datasets.Dataset.from_dict({{'video': paths}}).map(camcue.RowLabeller())"),
            _python(f"{paths}; list(map(camcue.label, paths))"),
        ),
        ("`camcue search`, 100,000 rows", "parsing their JSON"): (
            [CAMCUE, "search", "arc_cw", results],
            parse,
        ),
        ("`camcue summary`, the same", "the same"): ([CAMCUE, "summary", results], parse),
        ("`build_dataset.py`, 50 segments", "only rendering as many"): (
            [sys.executable, ROOT / "hub_tools/build_dataset.py", "--segments", 50],
            _python(render),
        ),
    }
    table = []
    for names, commands in pairs.items():
        ours_s, theirs_s = (cost(*command).wall_s for command in commands)
        table.append([names[0], f"{ours_s:.2f}", names[1], f"{theirs_s:.2f}"])
    return Table("Whole processes, on 2 cores", ["Command", "Seconds", "Baseline", "Seconds"], table)


def demo(args: argparse.Namespace) -> Table:
    shapes = ("480p", "H.264", 2), ("1080p", "H.264", 20), ("4K", "HEVC", 9)
    with on_cores(2):
        rows = list(waits([video(args.folder, *shape) for shape in shapes]))
    header = ["Clip", "`camcue.label`", "Upload to timeline", "To the last word"]
    return Table("The demo's API, in seconds on 2 cores", header, rows)


def strain(args: argparse.Namespace) -> Table:
    rows = list(footprints(video(args.folder, "480p", "H.264", 0.5), rounds=5, requests=20, visitors=8))
    return Table("The demo, with eight visitors at once", ["Requests", "Memory, MB", "Disk, kB"], rows)


def descriptions(args: argparse.Namespace) -> str:
    return _output_of("descriptions.py")


def poses(args: argparse.Namespace) -> str:
    return _output_of("dataset_poses.py")


def _output_of(script: str) -> str:
    with on_cores(2):
        return subprocess.check_output([sys.executable, ROOT / "benchmarks" / script], text=True)


def _python(code: str) -> list[object]:
    return [sys.executable, "-c", code]


def _both(small: float, large: float) -> str:
    return f"{small:.0f} and {large:.0f}: {large / small:.2f}x"


def main() -> None:
    every = footage, codecs, cores, growth, interfaces, demo, strain, descriptions, poses
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).absolute())
    parser.add_argument("--footage", type=Path, default=EXAMPLES[0].parent, help="a folder of real clips")
    parser.add_argument(
        "--only", nargs="+", choices=parts, default=parts, metavar="PART", help=", ".join(parts)
    )
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for name in args.only:
        print(parts[name](args), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
