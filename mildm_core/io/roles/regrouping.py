"""The user's changes to the classes: renaming and merging them, and cutting a number in two."""

from collections.abc import Sequence

from mildm_core.io.request import shown
from mildm_core.io.tables import cells
from mildm_core.io.tables.table import Categories
from mildm_core.io.tables.values import label_key
from mildm_core.support.errors import DataError
from mildm_core.support.wording import name_some


def cut_names(value: float) -> tuple[str, str]:
    """The classes on each side of a value. The second is the positive one."""
    number = cells.number_text(value)
    return f"below {number}", f"{number} or more"


def cut(labels: Categories, column: str, value: float, is_new: bool) -> Categories:
    """Two classes from numbers. A file that `is_new` may hold the classes themselves."""
    low, high = cut_names(value)
    names: list[str | None] = []
    for name, count in zip(labels.values, labels.counts(), strict=True):
        number = label_key(name)
        if isinstance(number, float):
            names.append(high if number >= value else low)
        elif is_new or not count:
            names.append(name)
        else:
            raise DataError(
                f"{column} cannot be cut at a value, since {shown(name)} is no number. Correct it, "
                "or count it as missing."
            )
    found = labels.renamed(names)
    if found.distinct() < 2 and not is_new:
        raise DataError(f"All of {column} is {found.values[0]}. Cut it at another value.")
    return found


def renamed(labels: Categories, pairs: Sequence[str], is_new: bool) -> Categories:
    """Apply texts such as "old=new". A file that `is_new` need not hold every old class."""
    keys = list(map(label_key, labels.values))
    names = list(labels.values)
    for pair in pairs:
        # Either name may hold the sign itself, as in "grade >= 2".
        cuts = [(pair[:at], pair[at + 1 :].strip()) for at, sign in enumerate(pair) if sign == "="]
        old, new = next((both for both in cuts if label_key(both[0]) in keys), ("", ""))
        if new:
            exact = [place for place, name in enumerate(labels.values) if name == old]
            for place in exact or [keys.index(label_key(old))]:
                names[place] = new
        elif not is_new:
            raise DataError(
                f"Cannot rename a class by {shown(pair)}. Write a class, then =, then its new "
                f"name. The classes are {name_some(labels.values, 10)}."
            )
    # A new name that is another class's, however it is typed, joins that class.
    spellings = {label_key(name): name for name in names if name in labels.values}
    return labels.renamed(
        [
            name if name == old else spellings.setdefault(label_key(name), name)
            for name, old in zip(names, labels.values, strict=True)
        ]
    )


def old_name(name: str | None, pairs: Sequence[str]) -> str | None:
    """What the file calls a class that the user has renamed."""
    olds = [pair.removesuffix(f"={name}") for pair in pairs if pair.endswith(f"={name}")]
    return olds[0] if name is not None and len(olds) == 1 else name
