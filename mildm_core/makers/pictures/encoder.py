"""Running a pretrained encoder over a picture."""

from collections.abc import Iterator
from contextlib import contextmanager
from inspect import signature
from typing import Any

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file
from transformers import MODEL_MAPPING, AutoConfig
from transformers.utils import logging

from mildm_core.makers.pictures.grid import Grid
from mildm_core.makers.pictures.weights import Weights
from mildm_core.progress import checkpoint
from mildm_core.support.errors import EncoderError
from mildm_core.support.parallel import worker_count

DEPTHS = 0.5, 0.75
"""The last layer knows what a thing is. Those at these depths add how its surface looks."""


class Encoder:
    """Several threads may use one at once."""

    def __init__(self, weights: Weights) -> None:
        try:
            with _quiet_library():
                self._model = _model(weights)
            self._norm = getattr(self._model, "layernorm", None) or self._model.norm
            self.patch = int(self._model.config.patch_size)
            self._mean, self._spread = (
                255 * np.broadcast_to(np.float32(weights.preprocessing[name]), 3)
                for name in ("image_mean", "image_std")
            )
        except Exception as error:
            raise EncoderError(
                f"The files of the encoder {weights.name} are damaged, or do not belong together. "
                f"Delete {weights.file.parent} and fetch them again."
            ) from error
        # ViT takes only the size that it was trained at, unless it is told otherwise.
        any_size = "interpolate_pos_encoding"
        self._options = (
            {any_size: True} if any_size in signature(self._model.forward).parameters else {}
        )
        for part in self._model.modules():
            if isinstance(part, torch.nn.LayerNorm):  # which every layer has
                part.register_forward_pre_hook(lambda *_: checkpoint())

    def encode(self, picture: Image.Image) -> tuple[Grid, np.ndarray]:
        """Where the patches lie, and a row of features for each."""
        grid, side = Grid.over(*picture.size, self.patch), self.patch
        picture = picture.resize((grid.columns * side, grid.rows * side), Image.Resampling.BICUBIC)
        pixels = (np.asarray(picture, np.float32) - self._mean) / self._spread
        patches = pixels.reshape(grid.rows, side, grid.columns, side, 3)
        features = np.empty((grid.rows, grid.columns, self._model.config.hidden_size), np.float32)
        torch.set_num_threads(worker_count())
        for down, across in grid.windows():
            features[down, across] = self._features(patches[down, :, across])
        return grid, features.reshape(grid.rows * grid.columns, -1)

    @torch.inference_mode()
    def _features(self, patches: np.ndarray) -> np.ndarray:
        rows, side, columns = patches.shape[:3]
        pixels = torch.from_numpy(patches.reshape(1, rows * side, columns * side, 3))
        output = self._model(pixels.permute(0, 3, 1, 2), output_hidden_states=True, **self._options)
        layers = len(output.hidden_states) - 1
        earlier = [self._norm(output.hidden_states[int(depth * layers)]) for depth in DEPTHS]
        tokens = torch.stack([*earlier, output.last_hidden_state]).mean(dim=0)
        return tokens[0, -rows * columns :].numpy().reshape(rows, columns, -1)


def _model(weights: Weights) -> Any:
    """From the hashed file, and only the family's own settings: others can name code to fetch."""
    usual = AutoConfig.for_model(weights.config["model_type"])
    own = usual.to_diff_dict().keys() & weights.config.keys()
    config = type(usual)(**{name: weights.config[name] for name in own})
    model, report = MODEL_MAPPING[type(config)].from_pretrained(
        None,
        config=config,
        state_dict=load_file(weights.file),
        dtype=torch.float32,
        output_loading_info=True,
    )
    # The library would make up what is missing. A pooler does not touch the patches.
    if missing := [name for name in report["missing_keys"] if not name.startswith("pooler.")]:
        raise KeyError(missing[0])
    return model.eval()


@contextmanager
def _quiet_library() -> Iterator[None]:
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity(logging.CRITICAL)
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


@contextmanager
def keeping_thread_count() -> Iterator[None]:
    """Leave torch as it was, for a program that also uses it."""
    count = torch.get_num_threads()
    try:
        yield
    finally:
        torch.set_num_threads(count)
