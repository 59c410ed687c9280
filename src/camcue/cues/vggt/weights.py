"""Strict loading of VGGT's checkpoints, one tensor at a time."""

import logging
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from pickle import UnpicklingError

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from camcue.cues.vggt.model import VGGT, Sizes
from camcue.cues.vggt.sources import find_checkpoint
from camcue.errors import ModelError
from camcue.precision import fastest_dtype

logger = logging.getLogger(__name__)

_UNUSED = ("point_head.", "depth_head.", "track_head.", "aggregator.patch_embed.mask_token")

Shapes = dict[str, tuple[int, ...]]


def load_vggt(
    source: str = "facebook/VGGT-1B",
    device: str | torch.device | None = None,
    dtype: torch.dtype | None = None,
) -> VGGT:
    """Loads a Hub id, a .safetensors or .pt file, or a folder that holds one; or raises `ModelError`.

    `device` defaults to the GPU if there is one, and `dtype`, the precision of the aggregator's
    matrix products, to the fastest there.
    """
    device = _usable(device)
    path = find_checkpoint(source)
    with _open(path) as (shapes, read):
        model = _empty_model({k: v for k, v in shapes.items() if not k.startswith(_UNUSED)}, path)
        model.set_precision(dtype or fastest_dtype(device))
        # Copies, so that no parameter keeps a mapped file alive.
        state = {key: read(key).to(empty.dtype, copy=True) for key, empty in model.state_dict().items()}
    model.load_state_dict(state, assign=True)
    if not re.search(r"1b[-_]commercial", str(path), re.IGNORECASE):
        logger.warning(
            "VGGT-1B is for non-commercial use only (CC BY-NC 4.0); "
            "for commercial work, apply for facebook/VGGT-1B-Commercial."
        )
    try:
        # Built on the CPU and moved last, which is what ZeroGPU's stand-in for CUDA supports.
        return model.eval().requires_grad_(False).to(device)
    except torch.OutOfMemoryError as error:
        raise ModelError("The GPU has too little free memory for VGGT's weights.") from error


def _usable(device: str | torch.device | None) -> torch.device:
    if device is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(device)
    if device.type == "cuda" and not torch.cuda.is_available():
        raise ModelError("VGGT was asked to run on a GPU, but PyTorch finds none.")
    return device


@contextmanager
def _open(path: Path) -> Iterator[tuple[Shapes, Callable[[str], Tensor]]]:
    """The shape of every tensor, and a function that reads one."""
    try:
        if path.suffix == ".safetensors":
            with safe_open(path, "pt", backend="pread") as file:  # pages that are mapped would stay resident
                keys = file.keys()
                yield {key: tuple(file.get_slice(key).get_shape()) for key in keys}, file.get_tensor
        else:
            state = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
            items = state.items() if isinstance(state, dict) else ()
            yield {str(k): tuple(v.shape) for k, v in items if isinstance(v, Tensor)}, lambda key: state[key]
    except (SafetensorError, UnpicklingError, RuntimeError, OSError) as error:
        raise ModelError(
            f"Cannot read {path}: it is truncated, damaged, or not plain weights in .safetensors or .pt."
        ) from error


def _empty_model(shapes: Shapes, path: Path) -> VGGT:
    """The model, without storage, whose tensors are exactly `shapes`."""
    try:
        with torch.device("meta"):
            model = VGGT(_infer_sizes(shapes))
    except (KeyError, IndexError, ValueError, ZeroDivisionError) as error:
        raise ModelError(f"{path} is not a VGGT checkpoint.") from error
    expected = {key: tuple(tensor.shape) for key, tensor in model.state_dict().items()}
    if wrong := sorted(key for key in expected | shapes if expected.get(key) != shapes.get(key)):
        key = wrong[0]
        fault = (
            "is missing" if key not in shapes else "has the wrong shape" if key in expected else "is unknown"
        )
        others = f", and {len(wrong) - 1} more tensors do not fit" if len(wrong) > 1 else ""
        raise ModelError(f"{path} does not match VGGT: {key} {fault}{others}.")
    return model


def _infer_sizes(shapes: Shapes) -> Sizes:
    def depth(stack: str) -> int:
        return len({key.removeprefix(stack).split(".")[0] for key in shapes if key.startswith(stack)})

    _, positions, width = shapes["aggregator.patch_embed.pos_embed"]
    sizes = Sizes(
        width=width,
        # Only QK-norm shows a head's width; every stack has equally many heads.
        heads=width // shapes["aggregator.frame_blocks.0.attn.q_norm.weight"][0],
        grid_side=math.isqrt(positions - 1),
        embedder_depth=depth("aggregator.patch_embed.blocks."),
        aggregator_depth=depth("aggregator.frame_blocks."),
        head_depth=depth("camera_head.trunk."),
    )
    # At VGGT-1B's width nothing else is inferred, so that a file short of whole blocks is refused.
    return Sizes() if width == Sizes.width else sizes
