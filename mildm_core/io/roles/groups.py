"""Finding what several bags share, such as their patient. Folds must keep those bags together."""

import re
from typing import Literal

import numpy as np

from mildm_core.io.questions import Answer, Questions
from mildm_core.io.roles.giveaways import Judge
from mildm_core.io.roles.id_parts import shared_parts
from mildm_core.io.roles.ids import FEWEST_TO_JUDGE, about_cut
from mildm_core.io.roles.partitions import (
    follows,
    follows_beyond_luck,
    is_clustered,
    is_contiguous,
    per_owner,
    same_partition,
)
from mildm_core.io.roles.traits import Trait
from mildm_core.io.tables import naming
from mildm_core.io.tables.table import Categories, Column, Table
from mildm_core.io.tables.values import respelled
from mildm_core.numerics import Ints
from mildm_core.support.wording import counted, folded, thing_in

MANY = 8
"""A column with this many values names things. One with fewer may describe them, as sex does."""

COARSE = 12
"""Up to so many values, a column that goes with the label may be a batch or a site."""

NO_GROUPS = Answer("The bags are unrelated", {"group_column": ""})

_SOME = 5
_TOO_MANY_TO_DESCRIBE = 13
_NUMBERED = re.compile(r"(\D*)\d+\D?")
_BATCH_WORDS = re.compile(r"batch|site|plate|cent(?:er|re)|hospital|scanner|cohort|\brun\b|\blab\b")


def grouping(table: Table, trait: Trait, classes: Ints) -> Literal["yes", "perhaps", "no"]:
    """Whether a column names something that several bags share."""
    if trait.is_unique or trait.is_date or trait.distinct < 2:
        return "no"
    is_named, has_one_class = (
        trait.hint in naming.ID_HINTS,
        follows_beyond_luck(classes, trait.codes),
    )
    is_batch = _BATCH_WORDS.search(thing_in(trait.name))
    is_plainly_named = is_named and trait.distinct >= _SOME
    if (
        trait.distinct <= COARSE
        and (is_batch or not (has_one_class or is_plainly_named))
        and Judge(classes).of_trait(trait)
    ):
        return "no"  # confounded with the label, which is a question of its own
    if trait.numbers is None:
        is_numbered = _are_numbered(table.categories(trait.column))
        if trait.distinct < _SOME or (trait.distinct < MANY and not (is_named or is_numbered)):
            return "perhaps" if is_named else "no"
        # A few values that are scattered through the file may be a blood type or a stage.
        is_many = trait.distinct >= (MANY if is_numbered else _TOO_MANY_TO_DESCRIBE)
        is_name = is_named or is_many or has_one_class or is_clustered(trait.codes)
        return "yes" if is_name else "perhaps"
    if not trait.is_whole or (trait.distinct < MANY and not is_named):
        return "no"
    # Whole numbers may be ids or measurements. Ids run through the file, and have one class each.
    lies_together = is_contiguous(trait.codes)
    if trait.distinct >= _SOME:
        if lies_together and (has_one_class or is_named or trait.is_consecutive):
            return "yes"
        if has_one_class and (is_named or not _rises_with_class(trait, classes)):
            return "yes"
        if trait.hint == "id":
            return "yes"
    return "perhaps" if is_named or lies_together else "no"


def _are_numbered(names: Categories) -> bool:
    """Such as D1, D2 and D3."""
    found = [_NUMBERED.fullmatch(name) for name in names.values]
    return all(found) and len({match[1] for match in found if match}) <= 2


def _rises_with_class(trait: Trait, classes: Ints) -> bool:
    known = (trait.codes >= 0) & (classes >= 0)
    return is_contiguous(classes[known][np.argsort(trait.codes[known], kind="stable")])


def group_answer(trait: Trait) -> Answer:
    words = f"Keep each {trait.name} on one side of every test: {counted(trait.distinct, 'group')}"
    return Answer(words, {"group_column": trait.name})


def choose_group(candidates: list[Trait], classes: Ints, questions: Questions) -> Trait | None:
    """Of the columns that name something shared, the one to keep together."""
    named = [t for t in candidates if t.numbers is None or t.hint in naming.ID_HINTS]
    different: list[Trait] = []
    for trait in sorted(named or candidates, key=lambda t: (t.distinct, not t.hint)):
        if not any(same_partition(trait.codes, other.codes) for other in different):
            different.append(trait)
    if len(different) < 2:
        return next(iter(different), None)
    # Keeping an animal together also keeps each of its slides together.
    of_one_class = [trait for trait in different if follows_beyond_luck(classes, trait.codes)]
    if of_one_class and all(follows(of_one_class[0].codes, t.codes) for t in of_one_class):
        return of_one_class[0]
    text = (
        "Several columns name something that bags share. Which is the one, such as the patient, "
        "whose bags must never be split between training and testing?"
    )
    different = of_one_class + [trait for trait in different[::-1] if trait not in of_one_class]
    answer = questions.ask(text, [*map(group_answer, different[:6]), NO_GROUPS], NO_GROUPS)
    return None if answer is NO_GROUPS else different[0]


def ask_about_ids(ids: list[str], classes: Ints, questions: Questions) -> str | None:
    """Ids such as P07_1 and P07_2 may be of one patient. Gives the way to cut them, if any."""
    cuts = {
        way: parts
        for way, parts in shared_parts(Categories(np.arange(len(ids)), ids))
        if _may_be_sources(parts, classes, is_stem=way == "stem")
    }
    if not cuts:
        return None
    likeliest = next(iter(cuts.values()))
    shared = np.flatnonzero(likeliest.codes == likeliest.counts().argmax())
    text = (
        f"Do bags such as {ids[shared[0]]} and {ids[shared[1]]} come from the same source, such "
        "as one patient? If so, they must not be split between training and testing."
    )
    answers = [
        Answer(f"Yes, group them by the id {about_cut(way, parts, 'group')}", {"group_ids": way})
        for way, parts in cuts.items()
    ]
    return questions.ask(text, [*answers[:3], NO_GROUPS], NO_GROUPS).choices.get("group_ids")


def _may_be_sources(parts: Categories, classes: Ints, is_stem: bool) -> bool:
    if parts.distinct() < FEWEST_TO_JUDGE or parts.counts().max() > len(classes) / 3:
        return False  # such as "mol 1" and "mol 2"
    if same_partition(parts.codes, classes):
        return False
    # Other parts are often running numbers, as in active_1 and inactive_1.
    return is_stem or follows_beyond_luck(classes, parts.codes)


def bag_groups(table: Table, column: Column, owners: Ints, ids: list[str]) -> Categories:
    """Each bag's group, where `owners` are the bags of the table's rows. It may be missing."""
    found = table.categories(column)
    if column.kind == "cells":
        found = respelled(table, column, folded)
    groups, odd_rows = per_owner(found.codes, owners, len(ids))
    if len(odd_rows):
        name = ids[owners[odd_rows[0]]]
        raise table.error(
            odd_rows[0], f"bag {name} has more than one {column.name}. A bag must be in one group."
        )
    return Categories(groups, found.values)
