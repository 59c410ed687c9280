"""The demo's models, which may load while the page is already up."""

import logging
import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

import torch

from camcue.errors import CamcueError, ModelError
from camcue.labelling import Labeller
from camcue.language.contract import VideoLLM

logger = logging.getLogger(__name__)


def offered_backbones(backbone: str | None, weights: str | None) -> tuple[str, ...]:
    """What visitors may choose from, the default first."""
    default = backbone or ("vggt" if weights or torch.cuda.is_available() else "tracks")
    return tuple(dict.fromkeys([default, "tracks"]))


class Models:
    """A future for each model, which `load` fills with the model or with a `CamcueError`."""

    def __init__(
        self,
        backbones: Sequence[str],
        checkpoint: str | None = None,
        weights: str | None = None,
        model: str | None = None,
        server: str | None = None,
    ) -> None:
        """`checkpoint` and `weights` belong to the first of the `backbones`."""
        self.labellers: dict[str, Future[Labeller]] = {name: Future() for name in backbones}
        self.videollm: Future[VideoLLM] = Future()
        self._places = [
            place for place in (checkpoint, weights, model) if place and Path(place).is_absolute()
        ]
        default, *others = backbones
        self._loads: list[tuple[str, Future[Any], Callable[[], Any]]] = [  # the quickest first
            *((name, self.labellers[name], partial(Labeller, name)) for name in others),
            (default, self.labellers[default], partial(Labeller, default, checkpoint, weights)),
            ("the language model", self.videollm, partial(_load_videollm, model, server)),
        ]

    def for_visitors(self, text: str) -> str:
        """The host's folders and the address of its model's server are its own business."""
        for place in self._places:
            text = text.replace(f"{Path(place).parent}{os.sep}", "")
        return re.sub(r" at \w+://\S*[^\s.]", "", text)

    def load(self) -> None:
        for name, future, load in self._loads:
            try:
                future.set_result(load())
            except CamcueError as error:
                logger.warning("%s", error)
                future.set_exception(error)
            except Exception:  # or visitors would wait for ever
                logger.exception("Cannot load %s.", name)
                future.set_exception(ModelError(f"Cannot load {name}; the server's log says why."))


def _load_videollm(model: str | None, server: str | None) -> VideoLLM:
    from camcue.language.models import load_model  # importing transformers takes seconds

    return load_model(model, server)
