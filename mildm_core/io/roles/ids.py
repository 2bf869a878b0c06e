"""Turning a column of ids into bags. Ids may carry a suffix, start again, or name single rows."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from mildm_core.data.source import ReadOptions
from mildm_core.io.questions import Answer, Questions
from mildm_core.io.request import shown
from mildm_core.io.roles.id_parts import cut_ids, in_words, shared_parts
from mildm_core.io.roles.partitions import count_distinct, follows, is_clustered, runs_of
from mildm_core.io.roles.traits import find_traits
from mildm_core.io.tables import cells
from mildm_core.io.tables.table import Categories, Column, Table
from mildm_core.io.tables.values import check_readable, respelled
from mildm_core.numerics import Ints
from mildm_core.progress import note
from mildm_core.support.errors import DataError
from mildm_core.support.wording import counted, folded, name_some

FEWEST_TO_JUDGE = 6
"""With fewer bags than this, a pattern in their ids could be luck."""

MOST_LISTED = 30
"""How many bags a note names."""

_MOST_CUTS = 3


def note_bags(names: list[str], one: str, several: str) -> None:
    """Count and name some bags in a note, which goes on with the words for one or for several."""
    if names:
        what = one if len(names) == 1 else several
        note(f"{counted(len(names), 'bag')} {what}: {name_some(names, MOST_LISTED)}.")


def bags_in_names(ids: Categories) -> dict[str, Categories]:
    """The ways of cutting rows' names that may give their bags. Those in runs are the likeliest."""
    cuts = dict(shared_parts(ids))
    in_runs = [way for way in cuts if is_clustered(cuts[way].codes)]
    others = [way for way in cuts if way not in in_runs and (way == "stem" or not in_runs)]
    return {way: cuts[way] for way in (in_runs + others)[:_MOST_CUTS]}


def about_cut(way: str, shortened: Categories, noun: str = "bag") -> str:
    return f"{in_words(way)}, such as {shortened.values[0]}: {counted(shortened.distinct(), noun)}"


def _names(table: Table, column: Column) -> Categories:
    """A column of names, in which Mol1 and mol1 are the same unless the file keeps them apart."""
    check_readable(table, column)
    exact = table.categories(column)
    if column.kind != "cells":
        return exact
    merged = respelled(table, column, folded)
    if merged.distinct() == exact.distinct():
        return exact
    kept = set(merged.values)
    others = name_some([shown(name) for name in exact.values if name not in kept])
    apart = runs_of(merged.codes)[-1] == runs_of(exact.codes)[-1] == exact.distinct() - 1
    note(
        f"In {column.name}, some names differ from others only in letter case: {others}. "
        + ("Their rows lie apart, so they are kept apart." if apart else "They count as the same.")
    )
    return exact if apart else merged


def _filled_names(table: Table, column: Column) -> Categories:
    codes, names = _names(table, column)
    missing = codes < 0
    if missing.any():
        given = codes[~missing]
        # Merged cells are saved as a name followed by empty cells.
        repeats_at_once = (np.diff(codes) == 0) & ~missing[1:]
        if missing[0] or missing.sum() < len(given) / 2 or repeats_at_once.any():
            raise table.error(
                missing.argmax(),
                f"{column.name} is empty, so the row belongs to no bag. Fill it in, or delete "
                "the row if it is a total or a remark.",
            )
        note(f"Rows with nothing in {column.name} are taken to belong to the bag above them.")
        codes = given[np.cumsum(~missing) - 1]
    return Categories(codes, names)


def _by_first_row(ids: Categories) -> Categories:
    used, first_rows = np.unique(ids.codes, return_index=True)
    used = used[np.argsort(first_rows)]
    numbers = np.empty(len(ids.values), dtype=np.intp)
    numbers[used] = np.arange(len(used))
    return Categories(numbers[ids.codes], [ids.values[code] for code in used])


def _by_runs(ids: Categories) -> Categories:
    runs = runs_of(ids.codes)
    copies: Counter[str] = Counter()
    names = []
    for code in ids.codes[np.flatnonzero(np.diff(runs, prepend=-1))]:
        name = ids.values[code]
        copies[name] += 1
        names.append(name if copies[name] == 1 else f"{name} ({copies[name]})")
    return Categories(runs, names)


def _within(ids: Categories, outer: Categories) -> Categories:
    pairs, codes = np.unique(outer.codes * len(ids.values) + ids.codes, return_inverse=True)
    places = zip(*np.divmod(pairs, len(ids.values)), strict=True)
    return Categories(codes, [f"{outer.values[first]}/{ids.values[own]}" for first, own in places])


class IdReader:
    """`like` is how the training file was read, if this one is to be predicted."""

    def __init__(
        self, table: Table, column: Column, questions: Questions, like: ReadOptions | None
    ) -> None:
        self.table, self.column, self.questions, self.like = table, column, questions, like
        self.ids = _filled_names(table, column)
        self.whole = Answer(
            f"A bag for each id: {counted(self.ids.distinct(), 'bag')}", {"bag_ids": "whole"}
        )

    def doubt(self, others: list[Column]) -> Answer:
        """How to take the ids, where the user has not said."""
        if self.column.is_settled:
            return self.whole
        if self.ids.distinct() > 0.9 * len(self.table):
            return self._one_row_each()
        return self._restart(others)

    def _one_row_each(self) -> Answer:
        name, cuts = self.column.name, bags_in_names(self.ids)
        if self.like and self.like.bag_ids:
            return Answer("", {"bag_ids": self.like.bag_ids})
        if self.ids.distinct() < FEWEST_TO_JUDGE or (self.like and "stem" not in cuts):
            return self.whole
        text = f"By {name}, each bag has only one row."
        one_each = Answer(f"Each row is a bag: {self.ids.distinct():,} bags", self.whole.choices)
        if not cuts:
            text += " Is that right? If rows belong together, choose the column that says so."
            return self.questions.ask(text, [one_each], one_each)
        likeliest = next(iter(cuts.values()))
        shared = np.flatnonzero(likeliest.codes == likeliest.counts().argmax())[:2]
        first, second = (self.ids.values[code] for code in self.ids.codes[shared])
        text += f" Do rows such as {first} and {second} belong to one bag?"
        answers = [
            Answer(f"Yes, the bag is the id {about_cut(way, bags)}", {"bag_ids": way})
            for way, bags in cuts.items()
        ]
        return self.questions.ask(text, [*answers, one_each], one_each)

    def _restart(self, others: list[Column]) -> Answer:
        ids, runs = self.ids, runs_of(self.ids.codes)
        run_ids = ids.codes[np.flatnonzero(np.diff(runs, prepend=-1))]
        recurring = np.flatnonzero(np.bincount(run_ids) > 1)
        if not len(recurring) or not is_clustered(ids.codes) or len(run_ids) < FEWEST_TO_JUDGE:
            return self.whole
        traits = find_traits(self.table, others, runs, len(run_ids))
        telling = [trait for trait in traits if not follows(trait.codes, run_ids)]
        # Names that recur with the same label are one thing measured twice. Numbers may not be.
        is_numbering = all(map(cells.is_number, ids.values)) or not traits
        if not telling and not (is_numbering and len(recurring) >= max(2, ids.distinct() / 4)):
            return self.whole
        if self.like and self.like.bag_ids:
            return Answer("", {"bag_ids": self.like.bag_ids})
        answers = []
        for trait in sorted(telling, key=lambda trait: trait.distinct):
            count = count_distinct(
                np.unique([trait.codes, run_ids], axis=1, return_inverse=True)[1]
            )
            if trait.codes.min() >= 0 and count == len(run_ids) and not trait.is_unique:
                if self.like and self.like.bag_within == trait.name:
                    return Answer("", {"bag_within": trait.name})
                words = f"No, the ids start again for each {trait.name}: {count:,} bags"
                answers.append(Answer(words, {"bag_within": trait.name}))
        words = f"No, a new bag starts wherever the id changes: {len(run_ids):,} bags"
        answers = answers[:2] or [Answer(words, {"bag_ids": "runs"})]
        same = Answer(f"Yes: {ids.distinct():,} bags", self.whole.choices)
        names = name_some([ids.values[code] for code in recurring], 3)
        text = (
            f"In {self.column.name}, some ids come again further down, as if the numbering "
            f"started anew: {names}. Is each id one bag?"
        )
        return self.questions.ask(text, [*answers, same], same)

    def bags(self, way: str | None, within: Column | None) -> Categories:
        """Each row's bag. Bags are numbered in order of first appearance."""
        ids = self.ids
        if way and way not in ("whole", "runs"):
            ids = cut_ids(ids, way)
        if within:
            ids = _within(ids, _filled_names(self.table, within))
        return _by_runs(ids) if way == "runs" else _by_first_row(ids)


def name_rows(table: Table, column: Column | None) -> Categories:
    """The bags of a table that has a row for each."""
    rows = np.arange(len(table))
    if column is None:
        return Categories(rows, [str(row + 1) for row in range(len(table))])
    given = table.categories(column).texts()
    ids = [f"bag {row}" if name is None else name for row, name in enumerate(given, 1)]
    unnamed = [ids[row] for row, name in enumerate(given) if name is None]
    note_bags(unnamed, "has no id and is named by position", "have no id and are named by position")
    if column.kind == "nominal":
        undeclared = list(column.codes)[column.declared :]
        note_bags(undeclared, "has an id that the header lacks", "have ids that the header lacks")
    if repeated := [name for name, count in Counter(ids).items() if count > 1]:
        note(f"Some bags have the same id and are kept as separate bags: {name_some(repeated)}.")
    return Categories(rows, ids)


def positions_of(names: Sequence[str], ids: list[str], may_be_absent: bool) -> Ints:
    """Where the bags with these names are, in any letter case unless some are spelled just so."""
    exact: dict[str, list[int]] = {}
    loose: dict[str, list[int]] = {}
    for position, name in enumerate(ids):
        exact.setdefault(name, []).append(position)
        loose.setdefault(folded(name), []).append(position)
    found: set[int] = set()
    for name in names:
        places = exact.get(name) or loose.get(folded(name), [])
        if not (places or may_be_absent):
            raise DataError(
                f"There is no bag {shown(name)} to leave out. The bags are {name_some(ids)}."
            )
        found.update(places)
    return np.array(sorted(found), dtype=np.intp)


def note_left_out(names: list[str]) -> None:
    note_bags(names, "is left out by choice", "are left out by choice")
