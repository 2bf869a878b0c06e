"""What a caller asks of a reader."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mildm_core.data.features import Feature
from mildm_core.data.source import ReadOptions
from mildm_core.support.frames import is_frame


@dataclass(frozen=True)
class Request:
    """One reading of one file or DataFrame. The fields are the arguments of `read`.

    For a `frame`, the `path` only names the data set. `as_text` is for a sheet of labels: a table
    keeps the spelling of every cell.
    """

    path: Path
    options: ReadOptions
    features: Sequence[Feature] | None = None
    like: ReadOptions = field(default_factory=ReadOptions)
    head_only: bool = False
    frame: Any = None
    as_text: bool = False

    @classmethod
    def of(
        cls,
        data: Any,
        options: ReadOptions,
        *,
        features: Sequence[Feature] | None,
        like: ReadOptions | None,
        head_only: bool = False,
    ) -> "Request":
        """The request for a path or a DataFrame."""
        if is_frame(data):
            path, frame = Path("data"), data
        elif isinstance(data, str | os.PathLike):
            path, frame = Path(data), None
        else:
            raise TypeError(
                f"Give the path of a file or a pandas DataFrame, not a {type(data).__name__}. "
                "For a list of bags, use Dataset.from_arrays."
            )
        like = like or ReadOptions()
        return cls(path, options, features=features, like=like, head_only=head_only, frame=frame)

    @property
    def name(self) -> str:
        """What messages call the data."""
        return self.path.name if self.frame is None else "DataFrame"

    @property
    def suffix(self) -> str:
        """The file's suffix in lower case, not counting .gz."""
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    @property
    def stem(self) -> str:
        path = self.path
        return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def shown(text: str) -> str:
    """A user's text in quotes, short enough for a message."""
    return repr(text if len(text) <= 40 else f"{text[:40]}...")
