"""What a caller asks of a reader."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mildm_core.data.dataset import Feature, ReadOptions


@dataclass(frozen=True)
class Request:
    """One reading of one file. The fields are the arguments of `read`."""

    path: Path
    options: ReadOptions
    features: Sequence[Feature] | None = None
    like: ReadOptions = field(default_factory=ReadOptions)
    head_only: bool = False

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
