"""The columns of the instances: features, and those that only describe an instance."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from math import isnan
from typing import Any, Literal

import numpy as np

from mildm_core.numerics import Floats, Matrix, dense
from mildm_core.support.errors import SettingsError
from mildm_core.support.wording import (
    counted,
    find_name,
    name_some,
)


@dataclass(frozen=True)
class Feature:
    """One column of the instances.

    A nominal value is stored as its position in `values`, a date as milliseconds since 1970 UTC,
    and a missing value as NaN. `percent` says that the file wrote 0.12 as 12%.
    """

    name: str
    kind: Literal["numeric", "nominal", "date"] = "numeric"
    values: tuple[str, ...] = ()
    percent: bool = field(default=False, compare=False)


@dataclass(frozen=True, eq=False)
class InstanceColumn:
    """A column that differs within bags and is no feature, such as a conformer or a position.

    Attributes
    ----------
    schema : Feature
        Its name and kind, and its different texts if it holds text.
    stored : array of shape (n_instances,)
        Each instance's value, held as that of a feature is, in the smallest type that fits.
    holds_names : bool
        Whether it is the column that names the instances.
    """

    schema: Feature
    stored: np.ndarray
    holds_names: bool = False

    def __repr__(self) -> str:
        return f"<InstanceColumn {self.name!r}: {counted(len(self.stored), 'value')}>"

    @property
    def name(self) -> str:
        return self.schema.name

    def values(self, rows: Any = slice(None)) -> list[Any]:
        """The values of some instances.

        Parameters
        ----------
        rows : slice or array of int, optional
            Rows of `Dataset.bags.instances`. By default all of them.

        Returns
        -------
        list
            Texts, numbers or dates, with None where a value is missing.
        """
        return [self._value(number) for number in self.stored[rows].tolist()]

    def _value(self, number: float) -> Any:
        if isnan(number):
            return None
        if self.schema.kind == "nominal":
            return self.schema.values[int(number)]
        return date_of(number) if self.schema.kind == "date" else number


def stored_date(moment: datetime) -> int:
    """A date as a feature holds it. One without a zone is UTC, so that every machine agrees."""
    return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)


def date_of(stored: float) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=stored)


def feature_column(features: Sequence[Feature], rows: Matrix, name: str) -> tuple[Feature, Floats]:
    """The feature of this name, and each row's value."""
    names = [feature.name for feature in features]
    place = find_name(name, names)
    if place is None:
        raise SettingsError(f"There is no feature called {name}. Choose from {name_some(names)}.")
    return features[place], dense(rows[:, [place]]).ravel().astype(float)
