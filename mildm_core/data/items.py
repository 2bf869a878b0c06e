"""The raw items, such as molecules or pictures, that a data set's bags were made from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from mildm_core.data.source import ReadOptions


@dataclass(frozen=True, repr=False)
class Items:
    """One item for each bag.

    Attributes
    ----------
    options : the choices that make other bags in the same way. `instances` names the bag maker,
        and `group_column` is the user's own, whatever other groups the items were put in.
    raw : each one's text, such as a SMILES, or its file.
    identities : equal for items that are the same thing, however written.
    problems : why each could not be read, or "".
    """

    options: ReadOptions
    raw: tuple[str | Path, ...]
    identities: tuple[str, ...]
    problems: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<{len(self.raw):,} items, as bags of {self.options.instances}>"

    def only(self, positions: Iterable[int]) -> Items:
        chosen = list(positions)
        return replace(
            self,
            raw=tuple(self.raw[position] for position in chosen),
            identities=tuple(self.identities[position] for position in chosen),
            problems=tuple(self.problems[position] for position in chosen),
        )
