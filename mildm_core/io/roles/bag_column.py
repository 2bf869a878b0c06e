"""Finding the column that says which bag a row belongs to."""

from collections.abc import Sequence

from mildm_core.io.questions import Answer, ChoiceNeeded, Questions, which
from mildm_core.io.roles.ids import FEWEST_TO_JUDGE, about_cut, bags_in_names
from mildm_core.io.roles.partitions import (
    follows,
    follows_beyond_luck,
    is_clustered,
    is_contiguous,
    same_partition,
)
from mildm_core.io.tables import naming
from mildm_core.io.tables.table import Column, Table, outer_columns
from mildm_core.io.tables.values import classes_of, faults_of, holds_fractions, is_dates, is_numeric
from mildm_core.numerics import Ints
from mildm_core.progress import note
from mildm_core.support.errors import DataError
from mildm_core.support.wording import counted

_ASKED = "Which column says what bag each row belongs to?"
_MOST_CLASSES = 20
_MOST_ANSWERS = 8
_ROWS_FOR_MANY_BAGS = 20


def hinted(columns: Sequence[Column], *hints: str) -> list[Column]:
    return [column for column in columns if naming.hint(column.name) in hints]


class BagFinder:
    """Weighs the columns of a table that has a row for each instance."""

    def __init__(self, table: Table, free: list[Column], label: Column | None) -> None:
        self.table, self.free = table, free
        edges = outer_columns(table.columns)
        self.possible = [
            column
            for column in free
            if naming.hint(column.name) in ("", *naming.ID_HINTS) or self._numbers_runs(column)
            if (column.is_coded or column in edges or naming.hint(column.name))
            and not (column.is_measured or column.doubt == naming.POSITION)
            and not holds_fractions(table, column)
            and self._distinct(column)
        ]
        self.labels = [label] if label else hinted(free, "bag label", "label")
        if not self.labels:
            others = [*hinted(free, "outcome"), *self.possible]
            self.labels = [c for c in others if 2 <= self._distinct(c) <= _MOST_CLASSES]

    def _numbers_runs(self, column: Column) -> bool:
        """A column that is only called No or Nr may number the bags as well as the rows."""
        return naming.is_only_a_counter(column.name) and is_clustered(self._codes(column))

    def _codes(self, column: Column) -> Ints:
        return self.table.categories(column).codes

    def _distinct(self, column: Column) -> int:
        return self.table.categories(column).distinct()

    def _acts_as_id(self, column: Column) -> bool:
        """Its rows lie together, or a label stays the same within them."""
        codes = self._codes(column)
        if is_contiguous(codes) or is_clustered(codes):
            return True
        return any(
            follows(labels, codes) and not follows(codes, labels) for labels in self._label_codes()
        )

    def _candidates(self) -> list[Column]:
        """Finest first. Of equals, one named like an id comes first, then one that holds text."""
        rows = len(self.table)
        repeating = [column for column in self.possible if self._distinct(column) < rows]
        repeating = [column for column in repeating if self._distinct(column) > 1] or repeating
        named = hinted(repeating, *naming.ID_HINTS)
        named = list(filter(self._acts_as_id, named)) or named
        unnamed = [
            column
            for column in hinted(repeating, "", "instance")
            if self._distinct(column) <= rows / 1.3
            and not (named and is_dates(self.table, column))
            and self._acts_as_id(column)
        ]
        if named:
            # Beside a named column, numbers are rivals only if they run through the file as ids do.
            unnamed = [
                column
                for column in unnamed
                if not is_numeric(self.table, column) or is_contiguous(self._codes(column))
            ]

        def rank(column: Column) -> tuple[int, bool, bool]:
            is_numbers = is_numeric(self.table, column) and not faults_of(self.table, column)
            return -self._distinct(column), column not in named, is_numbers

        return sorted(named + unnamed, key=rank)

    def _has_rival(self, finest: Column, others: list[Column]) -> bool:
        """Coarser columns, such as the patient of a slide, are no rivals. Crossing ones may be."""
        crossing = [c for c in others if not follows(self._codes(c), self._codes(finest))]
        if hinted(crossing, *naming.ID_HINTS):
            return True
        if naming.hint(finest.name):
            return False
        if hinted(others, *naming.ID_HINTS) and is_numeric(self.table, finest):
            return True
        return any(self._distinct(column) >= FEWEST_TO_JUDGE for column in crossing)

    def _row_names(self) -> list[Column]:
        """Columns that name nearly every row differently, and so may hide a bag in their stems."""
        many = max(FEWEST_TO_JUDGE, 0.9 * len(self.table))
        texts = [c for c in hinted(self.free, "instance") if not is_numeric(self.table, c)]
        return [
            column
            for column in dict.fromkeys(self.possible + texts)
            if self._distinct(column) >= many
            and (naming.hint(column.name) or not is_numeric(self.table, column))
        ]

    def _is_too_coarse(self, finest: Column) -> bool:
        """Such as the two arms of a study, in a file whose real bags are named otherwise."""
        count, is_named = self._distinct(finest), bool(naming.hint(finest.name))
        row_names = self._row_names()
        if self._has_mixed_labels(finest) and any(map(self._names_labelled_bags, row_names)):
            return True
        if is_named and count >= 2 * FEWEST_TO_JUDGE:
            return False
        for column in hinted(row_names, "", *naming.ID_HINTS) if is_named else row_names:
            stems = bags_in_names(self.table.categories(column)).get("stem")
            if stems and stems.distinct() >= 1.5 * count:
                return True
        if hinted(row_names, "thing") and not is_named:
            return True
        return count < FEWEST_TO_JUDGE and len(self.table) >= _ROWS_FOR_MANY_BAGS and not is_named

    def _label_codes(self) -> list[Ints]:
        return [classes_of(self.table, c, quietly=True).codes for c in self.labels[:_MOST_CLASSES]]

    def _has_mixed_labels(self, bag: Column) -> bool:
        return not all(follows(labels, self._codes(bag)) for labels in self._label_codes())

    def _names_labelled_bags(self, row_names: Column) -> bool:
        """Whether some part of the rows' names has one label throughout."""
        cuts, labels = bags_in_names(self.table.categories(row_names)), self._label_codes()
        return any(
            bags.distinct() >= FEWEST_TO_JUDGE
            and all(follows_beyond_luck(codes, bags.codes) for codes in labels)
            for bags in cuts.values()
        )

    def _answers(self, candidates: list[Column]) -> list[Answer]:
        by_stem, by_row = [], []
        for column in self._row_names():
            name = column.name
            for way, bags in bags_in_names(self.table.categories(column)).items():
                words = f"{name} {about_cut(way, bags)}"
                by_stem.append(Answer(words, {"bag_column": name, "bag_ids": way}))
            words = f"{name}: each row is a bag"
            by_row.append(Answer(words, {"bag_column": name, "bag_ids": "whole"}))
        whole = [
            Answer(f"{c.name}: {counted(self._distinct(c), 'value')}", {"bag_column": c.name})
            for c in candidates
        ]
        return [*by_stem, *whole, *by_row][:_MOST_ANSWERS]

    def choose(self, questions: Questions) -> tuple[Column, str | None]:
        """The bag column, and how to take its ids if that was asked along with it."""
        if named := hinted(self.free, "bag"):
            if all(same_partition(self._codes(named[0]), self._codes(c)) for c in named[1:]):
                return named[0], None
            candidates = named
        elif candidates := self._candidates():
            finest, *others = candidates
            if not (self._has_rival(finest, others) or self._is_too_coarse(finest)):
                if naming.hint(finest.name) not in naming.ID_HINTS:
                    note(f"The bags are taken from {finest.name}, judging by its values.")
                return finest, None
        elif len(self._row_names()) == 1:
            return self._row_names()[0], None  # its ids raise a question of their own
        if answers := self._answers(candidates):
            assumed = questions.ask(_ASKED, answers).choices
            column = next(c for c in self.free if c.name == assumed["bag_column"])
            return column, assumed.get("bag_ids")
        # Ids such as 1.1 and 1.12 look like measurements, but come in runs.
        edges = outer_columns(self.table.columns)
        in_runs = [c for c in hinted(self.free, "", *naming.ID_HINTS) if c in edges]
        in_runs = [column for column in in_runs if is_clustered(self._codes(column))]
        others = [*hinted(self.free, "instance"), *self.possible, *in_runs]
        others = list(dict.fromkeys(others))[:_MOST_ANSWERS]
        if not others:
            raise DataError("No column says what bag each row belongs to. Add one that does.")
        raise ChoiceNeeded(which(_ASKED, "bag_column", [column.name for column in others]))


def bag_to_predict(table: Table, free: list[Column], hint: Column | None) -> Column | None:
    """The bag column of a file whose features are known, where a bag may well have one row."""
    named = ([hint] if hint else []) + hinted(free, *naming.ID_HINTS)
    repeating = [c for c in named if table.categories(c).distinct() < len(table)]
    if hint and (hint in repeating or naming.hint(hint.name) != "id"):
        return hint
    if repeating:
        return None
    others = hinted(free, "")
    if any(c.is_coded and 2 < table.categories(c).distinct() < len(table) for c in others):
        return hint
    return named[0] if named else others[0] if len(others) == 1 else None


def guess_id(table: Table, free: list[Column]) -> Column | None:
    """The column that names the bags, in a table with a row for each bag."""

    def distinct(column: Column) -> int:
        return table.categories(column).distinct()

    texts = [column for column in free if column.is_coded and not holds_fractions(table, column)]
    unnamed = [
        column
        for column in hinted(texts, "", "instance")
        if distinct(column) > max(len(table) / 2, 0 if len(texts) > 1 and column is free[0] else 2)
    ]
    named = hinted(free, "bag") or hinted(free, "id") + hinted(free, "thing")
    if named:
        best = max(named, key=distinct)
        # A name that many bags share is their group's.
        if hinted(named, "bag") or distinct(best) > 0.75 * len(table) or len(table) < 8:
            return best
    return max(unnamed, key=distinct, default=None)
