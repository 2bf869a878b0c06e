"""Finding a column that alone gives the label, or nearly.

Each class is taken against the rest. A column gives it away if a simple rule on the column agrees
with the class closely, and on more bags than luck could explain among so many columns.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mildm_core.io import limits
from mildm_core.io.roles.partitions import count_distinct, follows
from mildm_core.io.roles.traits import Trait, coded_values, sample_of, worth_a_look
from mildm_core.io.tables.table import Column, Table, outer_columns
from mildm_core.numerics import Floats, Ints, blocks, is_sparse
from mildm_core.progress import checkpoint

NEARLY = 0.7
"""The Matthews correlation from which a rule counts. With equal classes, it is right for 85%."""

NEARLY_BY_MEASUREMENT = 0.8
"""Right for 90%. The best of a measurement's many cut-offs flatters it."""

EVIDENCE, _EVIDENCE_IF_EXACT = 12.0, 9.0
"""The G statistic that one column needs. Each tenfold more columns add 4.6."""

SMALLEST_CLASS = 4
_MOST_CLASSES = 200
_MOST_NUMERIC_MARKS = 5
_MOST_GRADES = 11
_MOST_MARKS = 200
_MOST_COLUMNS_OF_MARKS = 300


class Judge:
    """Scores rules against the bags' classes, in which -1 leaves a bag out."""

    def __init__(self, classes: Ints, n_columns: int = 1, groups: Ints | None = None) -> None:
        self.classes, self.n_columns, self.groups = classes, n_columns, groups
        self._allowance = 2 * np.log(max(1, n_columns))

    def _memberships(self, chosen: Ints) -> Iterator[np.ndarray]:
        classes = self.classes[chosen]
        counts = np.bincount(classes)
        if np.count_nonzero(counts) <= _MOST_CLASSES:
            for code in np.flatnonzero(np.minimum(counts, len(classes) - counts) >= SMALLEST_CLASS):
                yield classes == code

    def _strength(self, hits: np.ndarray, flagged: np.ndarray, member: np.ndarray) -> Floats:
        """For each rule, from how many members and how many bags it flags: its correlation with
        the class, or 0 if that is weak or could be luck."""
        count, members = len(member), member.sum()
        hits, flagged = np.asarray(hits, float), np.asarray(flagged, float)
        sides = [flagged, count - flagged]
        expected = np.array([side * size for side in sides for size in (members, count - members)])
        with np.errstate(divide="ignore", invalid="ignore"):
            correlation = (count * hits - flagged * members) / np.sqrt(expected[0] * expected[3])
            if not (
                correlation >= NEARLY
            ).any():  # the usual case, in which luck need not be weighed
                return np.zeros_like(correlation)
            observed = np.array(
                [hits, flagged - hits, members - hits, count - flagged - members + hits]
            )
            evidence = 2 * np.nansum(observed * np.log(observed * count / expected), axis=0)
        needed = np.where(correlation > 1 - 1e-9, _EVIDENCE_IF_EXACT, EVIDENCE)
        counts = (correlation >= NEARLY) & (evidence >= needed + self._allowance)
        return np.where(counts, correlation, 0)

    def _of_rule(self, flags: Any, member: np.ndarray) -> float:
        return float(self._strength((flags & member).sum(), flags.sum(), member))

    def _independent(self, trait: Trait) -> Ints:
        """The labelled bags that each count as evidence about a column."""
        chosen = np.flatnonzero(self.classes >= 0)
        if self.groups is not None and follows(trait.codes, self.groups):
            # A patient's age, repeated for each slide, is one piece of evidence.
            keys = self.groups[chosen] * (self.classes.max() + 1) + self.classes[chosen]
            chosen = chosen[np.unique(keys, return_index=True)[1]]
        return chosen

    def of_trait(self, trait: Trait) -> float:
        """The strength of the best rule on a column that has one value for each bag."""
        checkpoint()
        chosen = self._independent(trait)
        levels = np.unique(trait.codes[chosen], return_inverse=True)[1]  # "missing" is one too
        sizes, best = np.bincount(levels), 0.0
        for member in self._memberships(chosen):
            members = np.bincount(levels, member)
            # Each bag is judged by the others of its value or, for want of any, of the next values.
            votes, voters = members[levels] - member, sizes[levels] - 1
            if trait.numbers is not None:
                votes = np.where(voters > 0, votes, _beside(members)[levels])
                voters = np.where(voters > 0, voters, _beside(sizes)[levels])
                below = self._strength(np.cumsum(members), np.cumsum(sizes), member)
                best = max(best, below.max())
                above = self._strength(np.cumsum(members[::-1]), np.cumsum(sizes[::-1]), member)
                best = max(best, above.max())
            best = max(best, self._of_rule(votes > voters / 2, member))
        return 0.0 if is_measurement(trait, len(sizes)) and best < NEARLY_BY_MEASUREMENT else best

    def of_indicators(self, traits: list[Trait]) -> list[Trait]:
        """Yes-or-no columns that spell out one class's subtypes, and so give it together."""
        chosen = np.flatnonzero(self.classes >= 0)
        binary = [trait for trait in traits if trait.distinct == 2]
        if len(binary) < 2:
            return []
        holds = np.column_stack([trait.codes[chosen] == 1 for trait in binary])
        holds ^= holds.mean(axis=0) > 0.5  # the rarer value is the "yes"
        for member in self._memberships(chosen):
            telling = holds[member].sum(axis=0) >= 0.9 * holds.sum(axis=0)
            subtypes = holds[:, telling].sum(axis=1)
            if subtypes.max() == 1 and self._of_rule(subtypes > 0, member):
                return [trait for trait, is_one in zip(binary, telling, strict=True) if is_one]
        return []

    def of_marks(self, codes: Ints, owners: Ints) -> float:
        """For a column that marks instances: how well "the bag holds one of these marks" does."""
        checkpoint()
        chosen = np.flatnonzero(self.classes >= 0)
        holds = np.zeros((len(self.classes), codes.max() + 2), dtype=bool)
        holds[owners, codes + 1] = True
        holds, best = holds[chosen], 0.0
        counts = holds.sum(axis=0)
        for member in self._memberships(chosen):
            hits = holds[member].sum(axis=0)
            best = max(best, self._strength(hits, counts, member).max())
            # A mark of few bags is of one class by luck, so it does not join the others.
            telling = (hits >= 0.9 * counts) & (counts >= SMALLEST_CLASS)
            if telling.any():
                best = max(best, self._of_rule(holds[:, telling].any(axis=1), member))
        return best

    def of_presence(self, holds: np.ndarray) -> Floats:
        """For each column of a bags × columns matrix of yes and no, which may be sparse."""
        chosen = np.flatnonzero(self.classes >= 0)
        holds, best = holds[chosen], np.zeros(holds.shape[1])
        counts = holds.sum(axis=0)
        for member in self._memberships(chosen):
            best = np.maximum(best, self._strength(holds[member].sum(axis=0), counts, member))
        return best


def is_measurement(trait: Trait, levels: int) -> bool:
    return trait.numbers is not None and levels > 2 * _MOST_NUMERIC_MARKS


def _beside(counts: np.ndarray) -> np.ndarray:
    padded = np.pad(counts, 1)
    return padded[:-2] + padded[2:]


def annotation_columns(
    table: Table, columns: list[Column], owners: Ints, judge: Judge
) -> dict[Column, float]:
    """The columns that vary within bags and give the label away, with their strengths.

    Marks and flags are searched. A measurement that is high in telling instances is a signal.
    """
    if not columns or count_distinct(judge.classes) < 2 or not len(table):
        return {}
    plain = [column for column in columns if not column.is_coded]
    found = _by_presence(table, plain, owners, judge)
    most_marks = max(_MOST_GRADES, int(judge.classes.max()) + 2)
    looked_at = [column for column in worth_a_look(table, plain) if not column.is_measured]
    few_valued = _may_hold_marks(table, looked_at, most_marks)
    if len(few_valued) > _MOST_COLUMNS_OF_MARKS:  # fingerprints or counts, seen to just above
        edges = outer_columns(table.columns)
        few_valued = [column for column in few_valued if column in edges]
    for column in few_valued + [column for column in columns if column.is_coded]:
        codes, numbers = coded_values(table, column)
        if numbers is not None and len(numbers) > most_marks:
            codes = np.where(codes < 0, -1, numbers[codes] != 0)
        if codes.max() < _MOST_MARKS:
            found[column] = max(found.get(column, 0), judge.of_marks(codes, owners))
    return {column: found[column] for column in columns if found.get(column)}


def _levels(ordered: Floats) -> Ints:
    """How many different numbers each sorted column has."""
    return 1 + (ordered[1:] > ordered[:-1]).sum(axis=0)


def _may_hold_marks(table: Table, columns: list[Column], most_marks: int) -> list[Column]:
    sample = sample_of(table, columns)
    # A few rows rule out most measurements, which spares sorting all of theirs.
    left = np.flatnonzero(_levels(np.sort(sample[: 3 * most_marks], axis=0)) <= most_marks)
    ordered = np.sort(sample[:, left], axis=0)
    levels = _levels(ordered)
    # Marks are small codes from 0 or 1, or else signs. Rounded measurements straddle zero.
    may_mark = (levels > 1) & (levels <= most_marks) & ((ordered[0] >= 0) | (levels <= 3))
    has_fractions = (ordered > np.floor(ordered)).any(axis=0)
    may_mark &= (levels <= _MOST_NUMERIC_MARKS) | ~has_fractions
    return [columns[position] for position in left[may_mark]]


def _by_presence(
    table: Table, columns: list[Column], owners: Ints, judge: Judge
) -> dict[Column, float]:
    """How well "the bag has a value that is not zero" does, or "not missing", in many columns."""
    n_bags = len(judge.classes)
    if is_sparse(table.matrix):
        from scipy import sparse

        rows = np.arange(len(owners))
        summing = sparse.csr_array((np.ones(len(rows)), (owners, rows)), (n_bags, len(rows)))
        holds = summing @ (table.matrix[:, table.positions(columns)] != 0) > 0
        return dict(zip(columns, judge.of_presence(holds), strict=True))
    sample = sample_of(table, columns)
    is_often_blank = ((sample == 0) | np.isnan(sample)).mean(axis=0) > 0.02
    columns = [column for column, blank in zip(columns, is_often_blank, strict=True) if blank]
    order = np.argsort(owners, kind="stable")
    present, starts = np.unique(owners[order], return_index=True)
    found: dict[Column, float] = {}
    for part in blocks(len(columns), 16 * limits.BLOCK // len(table)) if columns else []:
        checkpoint()
        values = table.block(slice(None), columns[part])
        holds = np.zeros((n_bags, values.shape[1]), dtype=bool)
        holds[present] = np.logical_or.reduceat(((values > 0) | (values < 0))[order], starts)
        found.update(zip(columns[part], judge.of_presence(holds), strict=True))
    return found
