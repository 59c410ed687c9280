"""The processes that share a run, and what each of them does.

Start several with `accelerate launch --multi_gpu --no_python camcue ...` or, on a CPU,
`torchrun --standalone --nproc-per-node 2 --no-python camcue ...`. All must see the same folders.
"""

from collections.abc import Iterator

import numpy as np
import torch
from accelerate import PartialState
from torch import Tensor
from tqdm import tqdm

from camcue.errors import CamcueError
from camcue.precision import fastest_dtype


def processes() -> PartialState:
    """Has this process's `device`, `is_main_process` and `wait_for_everyone()`."""
    return PartialState(cpu=not torch.cuda.is_available())


def mixed_precision() -> torch.autocast:
    """bfloat16 where the device computes in it. float16 would need its loss scaled."""
    device = processes().device
    return torch.autocast(device.type, torch.bfloat16, enabled=fastest_dtype(device) == torch.bfloat16)


def share(batch: Tensor) -> Tensor:
    """This process's rows of a batch that every process drew alike."""
    state = processes()
    if len(batch) % state.num_processes:
        raise CamcueError(f"{state.num_processes} processes cannot share a batch of {len(batch)} evenly.")
    return batch[state.process_index :: state.num_processes]


def batch_rows(count: int, batch: int, seed: int, step: int) -> Tensor:
    """This process's indices for one step of shuffled epochs over `count` examples. Also seeds dropout."""
    torch.manual_seed(np.random.default_rng((seed, step, processes().process_index)).integers(2**63))
    first, start = divmod(step * batch, count)
    epochs = range(first, first + (start + batch - 1) // count + 1)
    order = np.concatenate([np.random.default_rng((seed, epoch)).permutation(count) for epoch in epochs])
    return share(torch.from_numpy(order[start : start + batch]))


def own_jobs(count: int, title: str) -> Iterator[int]:
    """This process's part of `range(count)`, with a progress bar. Ends once all have done theirs."""
    state = processes()
    own = range(state.process_index, count, state.num_processes)
    yield from tqdm(own, title, leave=False, mininterval=5, disable=not state.is_main_process)
    state.wait_for_everyone()
