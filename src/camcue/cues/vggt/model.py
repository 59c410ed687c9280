"""VGGT's patch embedder, aggregator and camera head. Attribute names are the checkpoint's.

Shapes: B sequences of S frames, P tokens a frame, D channels.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from camcue.cues.vggt.layers import Block, Mlp, rope_table

PATCH_PX = 14
_REGISTERS = 4
_SPECIALS = 1 + _REGISTERS  # a class or camera token, then the registers
_POSE_WIDTH = 9
_POSE_ROUNDS = 4
_RGB_MEAN_STD = ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))


@dataclass(frozen=True)
class Sizes:
    """The defaults are VGGT-1B's."""

    width: int = 1024
    heads: int = 16
    grid_side: int = 37  # of the stored position embedding, in patches
    embedder_depth: int = 24
    aggregator_depth: int = 24
    head_depth: int = 4


def _learned(*shape: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(shape).uniform_(-0.02, 0.02))


class PatchEmbedder(nn.Module):
    """DINOv2 with registers."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.grid_side = sizes.grid_side
        self.patch_embed = nn.ModuleDict({"proj": nn.Conv2d(3, sizes.width, PATCH_PX, PATCH_PX)})
        self.cls_token = _learned(1, 1, sizes.width)
        self.pos_embed = _learned(1, 1 + sizes.grid_side**2, sizes.width)
        self.register_tokens = _learned(1, _REGISTERS, sizes.width)
        self.blocks = nn.ModuleList(
            Block(sizes.width, sizes.heads, eps=1e-6) for _ in range(sizes.embedder_depth)
        )
        self.norm = nn.LayerNorm(sizes.width, eps=1e-6)

    def forward(self, images: Tensor) -> Tensor:
        """(N, 3, H, W) in [0, 1] to patch tokens, (N, patches, D)."""
        x = self._embed(images)
        for block in self.blocks:
            x = block(x)
        return self.norm(x[:, _SPECIALS:])

    def _embed(self, images: Tensor) -> Tensor:
        mean, std = images.new_tensor(_RGB_MEAN_STD)[..., None, None]
        project = self.patch_embed["proj"]
        patches = project(((images - mean) / std).to(next(project.parameters()).dtype))
        grid = self.pos_embed[:, 1:].mT.unflatten(2, (self.grid_side, self.grid_side))
        grid = F.interpolate(grid, patches.shape[2:], mode="bicubic", antialias=True)
        specials = torch.cat([self.cls_token + self.pos_embed[:, :1], self.register_tokens], dim=1)
        return torch.cat([specials.expand(len(images), -1, -1), (patches + grid).flatten(2).mT], dim=1)


class Aggregator(nn.Module):
    """Attends within each frame and across all frames, in turn."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.head_width = sizes.width // sizes.heads
        self.patch_embed = PatchEmbedder(sizes)
        self.camera_token = _learned(1, 2, 1, sizes.width)  # one for the first frame, one for the others
        self.register_token = _learned(1, 2, _REGISTERS, sizes.width)
        self.frame_blocks, self.global_blocks = (
            nn.ModuleList(Block(sizes.width, sizes.heads, rotary=True) for _ in range(sizes.aggregator_depth))
            for _ in range(2)
        )

    def forward(self, images: Tensor) -> Tensor:
        """(B, S, 3, H, W) in [0, 1] to the last layer's camera tokens, (B, S, 2 D)."""
        batch, frames, _, height_px, width_px = images.shape
        rope = rope_table(
            height_px // PATCH_PX, width_px // PATCH_PX, _SPECIALS, self.head_width, images.device
        )
        global_rope = rope.repeat(1, frames, 1, 1)
        specials = torch.cat([self.camera_token, self.register_token], dim=2)[0, [0] + [1] * (frames - 1)]
        x = torch.cat([specials.repeat(batch, 1, 1), self.patch_embed(images.flatten(0, 1))], dim=1)
        _, per_frame, width = x.shape
        cameras = slice(None, None, per_frame)
        for frame_block, global_block in zip(self.frame_blocks, self.global_blocks, strict=True):
            x = frame_block(x.view(-1, per_frame, width), rope).view(batch, -1, width)  # (B, S P, D)
            if global_block is not self.global_blocks[-1]:
                x = global_block(x, global_rope)
        # Nothing reads the last block's patch tokens, so it computes the camera tokens alone.
        return torch.cat([x[:, cameras], self.global_blocks[-1](x, global_rope, cameras)], dim=-1)


class CameraHead(nn.Module):
    """Refines a pose for each frame over a few rounds."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        width = 2 * sizes.width
        self.token_norm = nn.LayerNorm(width)
        self.empty_pose_tokens = _learned(1, 1, _POSE_WIDTH)
        self.embed_pose = nn.Linear(_POSE_WIDTH, width)
        self.poseLN_modulation = nn.Sequential(nn.SiLU(), nn.Linear(width, 3 * width))
        self.trunk = nn.Sequential(*(Block(width, sizes.heads) for _ in range(sizes.head_depth)))
        self.trunk_norm = nn.LayerNorm(width)
        self.pose_branch = Mlp(width, width // 2, _POSE_WIDTH)

    def forward(self, camera_tokens: Tensor) -> Tensor:
        """(B, S, 2 D) to (B, S, 9).

        A pose is a world-to-camera translation and quaternion (xyzw, of any length), then the
        vertical and horizontal field of view in radians.
        """
        tokens = self.token_norm(camera_tokens)
        unit = F.layer_norm(tokens, tokens.shape[-1:], eps=1e-6)

        def correction(poses: Tensor) -> Tensor:
            shift, scale, gate = self.poseLN_modulation(self.embed_pose(poses)).chunk(3, dim=-1)
            return self.pose_branch(self.trunk_norm(self.trunk(tokens + gate * (unit * (1 + scale) + shift))))

        poses = correction(self.empty_pose_tokens)
        for _ in range(_POSE_ROUNDS - 1):
            poses = poses + correction(poses)
        return torch.cat([poses[..., :7], poses[..., 7:].relu()], dim=-1)


class VGGT(nn.Module):
    """VGGT without its depth, point and track heads. `load_vggt` gives one with trained weights."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.aggregator = Aggregator(sizes)
        self.camera_head = CameraHead(sizes)
        self.segments_seen = 0  # tells when compiling will pay

    @property
    def device(self) -> torch.device:
        return self.aggregator.camera_token.device

    def set_precision(self, dtype: torch.dtype) -> None:
        """Casts the aggregator's matrices: the arithmetic of autocast, with no float32 copy to keep."""
        for module in self.aggregator.modules():
            if isinstance(module, nn.Linear | nn.Conv2d):
                module.to(dtype)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """(B, S, 3, H, W) in [0, 1] to camera tokens (B, S, 2 D) and poses (B, S, 9), all float32."""
        tokens = self.aggregator(images)
        return tokens, self.camera_head(tokens)
