"""The frozen vision tower of Qwen2.5-VL or SmolVLM2, loaded without its language model."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
import transformers
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from torch.nn import functional
from transformers.image_utils import OPENAI_CLIP_MEAN, OPENAI_CLIP_STD
from transformers.initialization import no_init_weights
from transformers.vision_utils import get_vision_window_index

from camcue.cues.vggt.pictures import prepare
from camcue.cues.vggt.pose_tokens import FRAMES
from camcue.errors import ModelError
from camcue.precision import fastest_dtype
from camcue.storage import local_folder
from camcue.video.segments import Sampling

_SIDE_PX = 336
_DEPTH_FIELDS = {"smolvlm": "num_hidden_layers", "qwen2_5_vl": "depth"}
_PREFIX = re.compile(r"(model\.)?(vision_model|visual)\.")


class Tower(nn.Module):
    """Gives the outputs of chosen blocks, which count from 0. Later blocks are not even loaded."""

    def __init__(
        self, name: str, side_px: int | None = None, blocks: Sequence[int] = (), revision: str | None = None
    ) -> None:
        """The defaults are the paper's: 336 pixels, and the last block of each quarter."""
        super().__init__()
        is_local = Path(name).is_dir()
        folder = local_folder(name, ["config.json", "model*.safetensors"], revision=revision)
        try:
            config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise ModelError(f"{name} holds no model that transformers knows.") from error
        if config.model_type not in _DEPTH_FIELDS:
            raise ModelError(f"Only the towers of Qwen2.5-VL and SmolVLM2 can be read, not that of {name}.")
        self.name = str(folder.resolve()) if is_local else name
        self.revision = None if is_local else folder.name
        self._is_qwen, vision = config.model_type == "qwen2_5_vl", config.vision_config

        self.depth = getattr(vision, _DEPTH_FIELDS[config.model_type])
        self.blocks = sorted(set(blocks or (-(-self.depth * quarter // 4) - 1 for quarter in (1, 2, 3, 4))))
        if not 0 <= self.blocks[0] <= self.blocks[-1] < self.depth:
            raise ModelError(f"The tower of {name} has blocks 0 to {self.depth - 1}.")
        self.side_px = side_px or _SIDE_PX
        if self.side_px % (unit_px := vision.patch_size * getattr(vision, "spatial_merge_size", 1)):
            raise ModelError(f"The tower of {name} needs a side that is a multiple of {unit_px} pixels.")

        setattr(vision, _DEPTH_FIELDS[config.model_type], self.blocks[-1] + 1)
        device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        with no_init_weights():
            network = _network_class(self._is_qwen)._from_config(vision, dtype=fastest_dtype(device))
        self.sha256 = _load_weights(network, folder, name)
        self.network = network.eval().requires_grad_(False).to(device)
        # So that the central square of a 16:9 picture need not be enlarged.
        self.sampling = Sampling(FRAMES, max(_SIDE_PX, self.side_px * 16 // 9), color=True)

    def record(self, *blocks: int) -> dict[str, Any]:
        """What `recorded` needs to give those blocks' very features again."""
        place = {"name": self.name, "revision": self.revision, "sha256": self.sha256}
        return place | {"side_px": self.side_px, "blocks": list(blocks)}

    @classmethod
    def recorded(cls, record: Mapping[str, Any], elsewhere: str | None = None) -> Self:
        name, revision = (elsewhere, None) if elsewhere else (record["name"], record["revision"])
        tower = cls(name, record["side_px"], record["blocks"], revision)
        if tower.sha256 != record["sha256"]:
            raise ModelError(f"The tower of {name} is not the one that the checkpoint was trained on.")
        return tower

    @torch.no_grad()
    def forward(self, clips: Sequence[np.ndarray]) -> list[Tensor]:
        """B clips (T, H, W, 3) of uint8 to features (B, S, rows, columns, C), one tensor for each block.

        It sees the central square, as datasets keep it. S is T, or T / 2 for Qwen, which fuses frames in
        pairs. Each token is normalised, since the scale grows with depth until float16 overflows.
        """
        size_px = self.side_px, self.side_px
        pictures = torch.stack([prepare(_square(clip), size_px, self.network.device) for clip in clips])
        grids = self._qwen_grids(pictures) if self._is_qwen else self._smolvlm_grids(pictures)
        return [functional.layer_norm(grid.float(), grid.shape[-1:]).half() for grid in grids]

    def _smolvlm_grids(self, pictures: Tensor) -> list[Tensor]:
        side = self.side_px // self.network.config.patch_size
        states = self._states((2 * pictures - 1).flatten(0, 1))
        return [state.view(*pictures.shape[:2], side, side, -1) for state in states]

    def _qwen_grids(self, pictures: Tensor) -> list[Tensor]:
        config = self.network.config
        merge, patch_px = config.spatial_merge_size, config.patch_size
        mean, std = pictures.new_tensor([OPENAI_CLIP_MEAN, OPENAI_CLIP_STD])[..., None, None]
        processor: Any = transformers.Qwen2VLVideoProcessor()  # its stub leaves out one of the four results
        patches, steps, side, _ = processor.patchify(
            (pictures - mean) / std, patch_px, merge, config.temporal_patch_size
        )
        grid_thw = torch.tensor([[steps, side, side]] * len(pictures), device=pictures.device)
        # Inside the tower tokens lie window by window, in squares of `merge`; a plain reshape is wrong.
        order = get_vision_window_index(grid_thw, merge, config.window_size, patch_px)[0].argsort()
        squares = len(pictures), steps, side // merge, side // merge, merge, merge, -1
        return [
            state.view(len(order), -1)[order].view(squares).transpose(3, 4).flatten(4, 5).flatten(2, 3)
            for state in self._states(patches.flatten(0, 1), grid_thw)
        ]

    def _states(self, pixels: Tensor, *rest: Tensor) -> list[Tensor]:
        wanted = self.network(pixels.to(self.network.dtype), *rest, output_hidden_states=True).hidden_states
        return [wanted[block + 1] for block in self.blocks]  # entry 0 is the embedding


def _square(frames: np.ndarray) -> np.ndarray:
    side_px = min(frames.shape[1:3])
    top, left = ((length - side_px) // 2 for length in frames.shape[1:3])
    return frames[:, top : top + side_px, left : left + side_px]


def _network_class(is_qwen: bool) -> Any:
    if is_qwen:
        from transformers.models.qwen2_5_vl import modeling_qwen2_5_vl

        return modeling_qwen2_5_vl.Qwen2_5_VisionTransformerPretrainedModel
    return transformers.SmolVLMVisionTransformer


def _load_weights(network: nn.Module, folder: Path, name: str) -> str:
    """Loads strictly. Returns a digest of the whole tower as stored, whatever part and precision is used."""
    state: dict[str, Tensor] = {}
    digests, wanted = {}, network.state_dict().keys()
    try:
        for shard in folder.glob("model*.safetensors"):
            with safe_open(shard, "pt") as file:
                for stored in filter(_PREFIX.match, file.keys()):
                    key, weight = _PREFIX.sub("", stored, count=1), file.get_tensor(stored)
                    digests[key] = hashlib.sha256(weight.flatten().view(torch.uint8).numpy().data).digest()
                    state |= {key: weight} if key in wanted else {}
        network.load_state_dict(state, strict=True)
    except (SafetensorError, RuntimeError) as error:
        raise ModelError(f"The tower's weights in {name} are missing, damaged or of another size.") from error
    return hashlib.sha256(b"".join(digests[key] for key in sorted(digests))).hexdigest()
