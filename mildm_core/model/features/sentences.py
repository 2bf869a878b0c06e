"""A ranking in words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mildm_core.support.words import Words

NO_SKILL = (
    "No feature stands out: on bags that it did not learn from, the model does not clearly "
    "beat luck."
)
UNKNOWN_SKILL = (
    "No feature stands out for certain, because this model keeps no test of itself. Train it "
    "again, or give it labelled bags that it did not learn from."
)
NOTHING_SURE = "No feature stands out: in these bags, none goes with the answer clearly enough."
FROM_AN_ENCODER = (
    "The features come from an encoder, and mean nothing one by one. To see what the model looks "
    "for, look at the telling instances of a bag."
)

_MOST_NAMED = 5


class Trait(NamedTuple):
    """A feature that is high or low, or a nominal one that has or lacks `value`."""

    name: str
    is_high: bool
    value: str | None

    def opposite(self) -> Trait:
        return self._replace(is_high=not self.is_high)

    @property
    def direction(self) -> str:
        if self.value is None:
            return "higher" if self.is_high else "lower"
        return f"is {self.value}" if self.is_high else f"is not {self.value}"


def about_instances(
    words: Words, bags: str, traits: Sequence[Trait], share: float, elsewhere: float
) -> str:
    """Such as "Bags of class ill have about 0.5% of instances that are high in CD38."."""
    others = "almost none" if elsewhere < min(share / 20, 0.005) else f"about {_percent(elsewhere)}"
    return (
        f"{bags} have about {_percent(share)} of {words.instances} that "
        f"{_described(traits, 'are high', 'are low', 'have')}. Other {words.bags} have {others}."
    )


def about_bags(bags: str, traits: Sequence[Trait]) -> str:
    """Such as "Bags of class ill, on average, are higher in CD4."."""
    described = _described(traits, "are higher", "are lower", "more often have")
    return f"{bags}, on average, {described}."


def about_parts(bags: str, parts: str, traits: Sequence[Trait]) -> str:
    """Such as "Molecules of class active more often have substructures such as NS and O=S."."""
    said = []
    for words, is_high in ("more", True), ("less", False):
        # A code after the name only tells apart those that are spelled alike.
        names = [trait.name.partition(" #")[0] for trait in traits if trait.is_high == is_high]
        if names := list(dict.fromkeys(names))[: _MOST_NAMED - 1]:
            said.append(f"{words} often have {parts} such as {_listed(names)}")
    return f"{bags} {'; and '.join(said)}."


def _described(traits: Sequence[Trait], high: str, low: str, have: str) -> str:
    named, parts = traits[:_MOST_NAMED], []
    for words, is_high in (high, True), (low, False):
        if names := [t.name for t in named if t.value is None and t.is_high == is_high]:
            parts.append(f"{words} in {_listed(names)}")
    for trait in named:
        if trait.value is not None:
            parts.append(f"{have} {trait.name} {'=' if trait.is_high else '≠'} {trait.value}")
    if len(traits) > len(named):
        parts.append(f"differ in {len(traits) - len(named):,} more of the features")
    return ", and ".join(parts)


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _percent(share: float) -> str:
    digits = 1 if share < 0.01 else 2
    return np.format_float_positional(100 * share, digits, fractional=False, trim="-") + "%"
