"""What a bag maker is."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mildm_core.bags import Bags
from mildm_core.data.features import Feature, InstanceColumn
from mildm_core.data.source import ReadOptions
from mildm_core.numerics import Floats
from mildm_core.support.errors import DataError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Item = str | Path
"""One raw item: its text, such as a SMILES, or its file."""

TELLING_HEAT = 0.5
FOR, AGAINST = "#d55e00", "#0072b2"


@dataclass(frozen=True)
class Made:
    """A bag for each item.

    Parameters
    ----------
    bags, features, instance_columns
        As in a `Dataset`.
    identities : sequence of str, optional
        Equal for items that are the same thing, however written. Folds keep them together.
    scaffolds : sequence of str, optional
        Equal for items of one family. Needed only if the options ask for `scaffolds`.
    """

    bags: Bags
    features: tuple[Feature, ...]
    instance_columns: tuple[InstanceColumn, ...] = ()
    identities: Sequence[str] | None = None
    scaffolds: Sequence[str] | None = None


class BagMaker:
    """Makes each item's instances from that item alone, so that no bag tells of another.

    Parameters
    ----------
    options : ReadOptions
        The user's choices, or those of a model's training data. `instances` is filled in.
    """

    def __init__(self, options: ReadOptions) -> None:
        self.options = options

    def recipe(self) -> str:
        """Everything besides the item that `make` depends on. It is part of the cache's key."""
        raise NotImplementedError

    def settled(self) -> dict[str, Any]:
        """Further fields of `ReadOptions`, with which a model makes new bags in the same way."""
        return {}

    def make(self, items: Sequence[Item]) -> Iterator[bytes | DataError]:
        """For each item in turn, its instances as bytes that can be cached, or what is wrong."""
        raise NotImplementedError

    def assemble(
        self, made: Sequence[bytes], names: Sequence[str], features: Sequence[Feature] | None
    ) -> Made:
        """The bags. `names` are for notes. If a model's `features` are given, they have those."""
        raise NotImplementedError

    def located(self, importance: Floats, columns: Mapping[str, Any]) -> Floats:
        """One item's importance, moved to the instances that cause it if it spills onto others."""
        return importance

    def draw(self, figure: Figure, item: Item, columns: Mapping[str, Any], heat: Floats) -> None:
        """Draw an item on an empty figure, whose title and legend are added later.

        For each instance, `columns` has its own values, and `heat` says how strongly it speaks for
        the positive class or a high number (up to 1) or against it (down to -1). Only telling
        instances reach `TELLING_HEAT` in size. Use the colours `FOR` and `AGAINST`.
        """
        raise NotImplementedError


@dataclass(frozen=True)
class MakerEntry:
    """What is known of a bag maker without importing it.

    Parameters
    ----------
    name : str
        Of its items, in the plural. It is also the name of the extra that installs it.
    bag_word : str
        What one item is called.
    instances : mapping of str to str
        The values of `--instances` that choose it, the default first, and each one's singular.
    target : str
        Its `BagMaker`, as "module:class".
    needs : tuple of str
        The modules that it imports.
    suffixes : tuple of str
        Those of the files that are each one item.
    text_suffixes : tuple of str
        Those of the formats that hold items as text. In a folder, each such file is one item.
    is_item : callable, optional
        Whether a table's cell looks like an item. It must be quick, and need no library.
    has_scaffolds : bool, default False
        Whether it can put its items in families.
    has_encoder : bool, default False
        Whether its features come from a pretrained encoder, and so mean nothing one by one.
    methods : mapping of str to str
        For each of `instances`, how a paper's methods section would describe them.
    parts : mapping of str to str
        For those of `instances` whose features each mark a part that is there or not, what such
        parts are called.
    """

    name: str
    bag_word: str
    instances: Mapping[str, str]
    target: str
    needs: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()
    text_suffixes: tuple[str, ...] = ()
    is_item: Callable[[str], bool] | None = None
    has_scaffolds: bool = False
    has_encoder: bool = False
    methods: Mapping[str, str] = field(default_factory=dict)
    parts: Mapping[str, str] = field(default_factory=dict)
