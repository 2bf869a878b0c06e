"""What a caller asks of a reader, and how a reader asks back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mildm_core.dataset import Feature, ReadOptions, name_some
from mildm_core.errors import DataError


class ChoiceNeeded(DataError):
    """A file can be read in more than one way, so the user must choose.

    Attributes
    ----------
    question : the message without any mention of a flag.
    option : the field of `ReadOptions` that answers it.
    candidates : likely values for that field.
    """

    def __init__(self, asked: str, option: str, candidates: Sequence[str]) -> None:
        super().__init__(asked, option, candidates)
        self.option = option
        self.candidates = tuple(candidates)
        listed = name_some([f'"{name}"' for name in candidates], 10)
        self.question = f"{asked} The candidates are {listed}." if candidates else asked

    def __str__(self) -> str:
        return f"{self.question} Choose with --{self.option.replace('_', '-')}."


@dataclass(frozen=True)
class Request:
    """One reading of one file. The fields are the arguments of `read`."""

    path: Path
    options: ReadOptions
    features: Sequence[Feature] | None = None
    bag_hint: str | None = None
    label_hint: str | None = None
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
