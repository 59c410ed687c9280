"""Time the three descriptions beside three plain `generate` calls on the same frames and token counts.

The plain calls run on a stock copy of the model, with the same device, type and prompts, and a cache.
"""

import argparse
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import torch

from camcue.data.examples import write_clip
from camcue.language.contract import Request
from camcue.language.describe import Descriptions, sample_frames, stream_descriptions
from camcue.language.local import LocalModel, chat_inputs
from camcue.language.models import CPU_MODEL, load_pretrained
from camcue.language.parts import Part
from camcue.motion.timeline import Segment, Timeline

T = TypeVar("T")
MOVES = [("static",), ("pan_left",), ("pan_left",), ("tilt_up", "dolly_in"), ("dolly_in",)]  # a second each


def timed(work: Callable[..., T], *args: Any) -> tuple[T, float, float]:
    """The result, and the seconds that it took on the clock and on the CPU."""
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    return work(*args), time.perf_counter() - wall_s, time.process_time() - cpu_s


def together(model: LocalModel, part: Part, timeline: Timeline, guidance: bool) -> Descriptions:
    return deque(stream_descriptions(model, [part], timeline, guidance), maxlen=1).pop()


def separately(network: Any, processor: Any, part: Part, tokens_by_prompt: dict[str, int]) -> None:
    for prompt, count in tokens_by_prompt.items():
        inputs = chat_inputs(processor, part, prompt).to(network.device)
        lengths = {"min_new_tokens": count, "max_new_tokens": count}
        processor.decode(network.generate(**inputs, **lengths, do_sample=False, use_cache=True)[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=CPU_MODEL, help="a Hub id or folder")
    name = parser.parse_args().model
    model = LocalModel(name, *load_pretrained(name))
    stock, processor = load_pretrained(name)
    tokenize = processor.tokenizer.tokenize

    timeline = Timeline("", "", tuple(Segment(0, i, i + 1, labels, {}) for i, labels in enumerate(MOVES)))
    with TemporaryDirectory() as folder:
        write_clip(Path(folder, "clip.mp4"), [(5, [(labels, 1) for labels in MOVES])], (512, 288), fps=4)
        (part,) = sample_frames(Path(folder, "clip.mp4"), timeline, model)
    warm_up = Part(0, 1, part.times_s[:2], part.frames[:2])
    list(model.write(warm_up, [Request("Describe this.", 1)]))
    separately(stock, processor, warm_up, {"Describe this.": 8})

    where = f"{stock.device}, {stock.dtype}, {torch.get_num_threads()} threads"
    print(f"{name}, {len(part.frames)} frames, {where}\n")
    print("| Guidance | Tokens | Three `generate` calls | camcue | Speed-up | In CPU time |")
    print("|---" * 6 + "|")
    for guidance in (True, False):
        result, ours_s, ours_cpu_s = timed(together, model, part, timeline, guidance)
        counts = {result.prompts[c]: len(tokenize(text)) for c, text in result.texts.items()}
        _, plain_s, plain_cpu_s = timed(separately, stock, processor, part, counts)
        print(
            f"| {result.guidance} | {', '.join(map(str, counts.values()))} | {plain_s:.1f} s "
            f"| {ours_s:.1f} s | {plain_s / ours_s:.1f}x | {plain_cpu_s / ours_cpu_s:.1f}x |"
        )


if __name__ == "__main__":
    main()
