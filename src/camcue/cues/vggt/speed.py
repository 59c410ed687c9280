"""When and how to compile VGGT."""

import logging
import os
from functools import partial

import torch

from camcue.cues.vggt.layers import Block
from camcue.cues.vggt.model import VGGT

logger = logging.getLogger(__name__)

# Compiling stalls the run and saves only milliseconds a segment, so a short job never starts it.
_COMPILE_AFTER_SEGMENTS = 512


def compile_blocks(model: VGGT) -> None:
    """Fuses the norms, RoPE, casts and residual sums, which are bound by memory traffic.

    All blocks share the same few graphs, whatever the batch and picture size. Where compiling
    fails, for want of Triton or a C compiler, PyTorch logs why and runs the block as it is.
    """
    forward = torch._dynamo.config.patch(suppress_errors=True)(torch.compile(Block.forward, dynamic=True))
    aggregator = model.aggregator
    # The last global block is too small to repay a graph of its own.
    for block in (*aggregator.patch_embed.blocks, *aggregator.frame_blocks, *aggregator.global_blocks[:-1]):
        block.forward = partial(forward, block)


def compile_when_it_pays(model: VGGT, segments: int) -> None:
    """Counts `segments` that are about to run, and compiles once the job has proved long."""
    before = model.segments_seen
    model.segments_seen += segments
    on_zero_gpu = os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true")  # it cannot compile
    if (
        before < _COMPILE_AFTER_SEGMENTS <= model.segments_seen
        and model.device.type == "cuda"
        and not on_zero_gpu
    ):
        logger.info("Compiling VGGT for the rest of this run.")
        compile_blocks(model)
