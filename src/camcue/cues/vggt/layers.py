"""The Transformer block that all four of VGGT's stacks use. Attribute names are the checkpoint's.

Only matrix products and attention run in their weights' precision. Norms, rotary angles, LayerScale
and the residual stream are always float32.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

_ROPE_BASE = 100.0


def rope_table(rows: int, columns: int, specials: int, head_width: int, device: torch.device) -> Tensor:
    """Cosines and signed sines of the 2D rotary embedding, (2, specials + rows * columns, 1, head_width)."""
    pairs = head_width // 4
    y, x, j = (torch.arange(count, device=device).float() for count in (rows, columns, pairs))
    positions_yx = F.pad(torch.cartesian_prod(y, x) + 1, (0, 0, specials, 0))  # special tokens sit at (0, 0)
    angles = positions_yx[..., None] * _ROPE_BASE ** (-j / pairs)
    angles = torch.cat([-angles, angles], dim=-1).reshape(-1, 1, head_width)
    return torch.stack([angles.cos(), angles.sin()])


def _partners(x: Tensor) -> Tensor:
    """Swaps each channel with the one it rotates against: quarters ABCD of a head become BADC."""
    return x.unflatten(-1, (2, 2, -1)).flip(-2).flatten(-3)


def _normalize_and_rotate(x: Tensor, norm: nn.LayerNorm, rope: Tensor) -> Tensor:
    """QK-norm, then RoPE, of (B, N, heads, head_width).

    The norm's weight and bias are folded into the small table. What remains is cheap enough for the
    compiler to compute twice, so it writes no float32 copy of `x` between the two steps.
    """
    cos, sin = rope
    unit = F.layer_norm(x.float(), norm.normalized_shape, eps=norm.eps)
    rotated = torch.addcmul(norm.bias * cos + _partners(norm.bias) * sin, unit, norm.weight * cos)
    return rotated.addcmul_(_partners(unit), _partners(norm.weight) * sin).to(x.dtype)


class Attention(nn.Module):
    def __init__(self, width: int, heads: int, rotary: bool) -> None:
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * width)
        self.proj = nn.Linear(width, width)
        if rotary:
            self.q_norm = nn.LayerNorm(width // heads)
            self.k_norm = nn.LayerNorm(width // heads)

    def forward(self, x: Tensor, rope: Tensor | None, asked: slice) -> Tensor:
        q, k, v = self.qkv(x.to(self.qkv.weight.dtype)).unflatten(-1, (3, self.heads, -1)).unbind(2)
        q = q[:, asked]
        if rope is not None:
            q = _normalize_and_rotate(q, self.q_norm, rope[:, asked])
            k = _normalize_and_rotate(k, self.k_norm, rope)
        # Fused kernels read and write (B, N, heads, head_width) memory, so the transposes copy nothing.
        mixed = F.scaled_dot_product_attention(q.transpose(1, 2), k.transpose(1, 2), v.transpose(1, 2))
        return self.proj(mixed.transpose(1, 2).flatten(2))


class Mlp(nn.Module):
    def __init__(self, width: int, hidden_width: int, out_width: int) -> None:
        super().__init__()
        self.fc1 = nn.Linear(width, hidden_width)
        self.fc2 = nn.Linear(hidden_width, out_width)

    def forward(self, x: Tensor) -> Tensor:
        return self.fc2(F.gelu(self.fc1(x.to(self.fc1.weight.dtype))))


class LayerScale(nn.Module):
    """Scales a branch and adds it to the residual stream, in one pass over memory."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gamma = nn.Parameter(torch.full((width,), 0.1))

    def forward(self, residual: Tensor, branch: Tensor) -> Tensor:
        return torch.addcmul(residual, self.gamma, branch)


class Block(nn.Module):
    def __init__(self, width: int, heads: int, eps: float = 1e-5, rotary: bool = False) -> None:
        super().__init__()
        self.norm1 = nn.LayerNorm(width, eps)
        self.attn = Attention(width, heads, rotary)
        self.ls1 = LayerScale(width)
        self.norm2 = nn.LayerNorm(width, eps)
        self.mlp = Mlp(width, 4 * width, width)
        self.ls2 = LayerScale(width)

    def forward(self, x: Tensor, rope: Tensor | None = None, asked: slice = slice(None)) -> Tensor:
        """(B, N, width) to the new values of the tokens `asked` for, which attend to all N."""
        x = self.ls1(x[:, asked], self.attn(self.norm1(x), rope, asked))
        return self.ls2(x, self.mlp(self.norm2(x)))
