"""Several runs side by side, and the reasons why they may not be comparable."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mildm_core.catalog.metrics import METRICS, metric_key
from mildm_core.evaluation.results import DatasetTrial, MethodResult, Result
from mildm_core.evaluation.run_names import differences, name_runs
from mildm_core.reporting.cells import estimate
from mildm_core.reporting.report_table import ReportTable
from mildm_core.support.errors import SettingsError

_MISMATCHES = {
    "data": "not on the same data, so a difference may come from the data and not the methods.",
    "positive": "not looking for the same class, which changes what most metrics mean.",
    "values": "not on the same data: the bags and labels agree, but the features or values differ.",
    "folds": "not on the same folds, so part of any difference is the luck of the split.",
}


class RunComparison(NamedTuple):
    """Runs side by side.

    Attributes
    ----------
    table : a row for each method and a column for each run, with 95% intervals.
    differences : a row for each thing in which the runs differ.
    warnings : why the runs cannot be compared like for like. Empty if they can.
    """

    table: ReportTable
    differences: ReportTable
    warnings: tuple[str, ...]

    def _repr_html_(self) -> str:
        warnings = "".join(f"<p>{escape(warning)}</p>" for warning in self.warnings)
        return warnings + self.table._repr_html_() + self.differences._repr_html_()


def compare_runs(
    results: Sequence[Result], metric: str | None = None, names: Sequence[str] | None = None
) -> RunComparison:
    """Set runs side by side.

    Parameters
    ----------
    results : sequence of Result
        Two or more, such as a project's `results`.
    metric : str, optional
        Such as "auc". By default the one that the last run compared its methods by.
    names : sequence of str, optional
        One for each run. By default those of `name_runs`.

    Returns
    -------
    RunComparison
        Its `table`, `differences` and `warnings`.

    Examples
    --------
    >>> runs = [mildm.evaluate("molecules.arff", methods="MILMR", seed=s) for s in (1, 20)]
    >>> compare_runs(runs, "auc").table.header
    ('Method', 'seed 1', 'seed 20')
    """
    if len(results) < 2:
        raise SettingsError("Comparing needs at least two runs.")
    names = name_runs(results) if names is None else names
    if len(names) != len(results):
        raise SettingsError(f"There are {len(results)} runs but {len(names)} names.")
    key = metric_key(metric or results[-1].settings.compare_by)
    if not any(key in result.metrics for result in results):
        raise SettingsError(
            f"{METRICS[key].name} suits none of these runs. "
            f"Choose from {', '.join(results[-1].metrics)}."
        )
    rows = [
        (title, *(trait and trait.phrase for trait in traits))
        for title, traits in differences(results).items()
    ]
    caption = "" if rows else "These runs have the same data and settings."
    return RunComparison(
        _table(results, names, key),
        ReportTable("What differs", ("What differs", *names), rows, caption),
        tuple(_warnings(results, names, key)),
    )


def _table(results: Sequence[Result], names: Sequence[str], key: str) -> ReportTable:
    metric = METRICS[key]
    # Runs of one data set each share their lines, whatever their files are called.
    has_several = any(len(result.trials) > 1 for result in results)
    lines: dict[tuple[str, ...], dict[int, MethodResult]] = {}
    for position, result in enumerate(results):
        for row in (*result.rows, *result.baselines) if key in result.metrics else ():
            heading = (row.trial.name, row.name) if has_several else (row.name,)
            lines.setdefault(heading, {})[position] = row
    baselines = {row.name for result in results for row in result.baselines}

    def place(heading: tuple[str, ...]) -> tuple[object, ...]:
        merits = [metric.direction * row.metric(key).mean for row in lines[heading].values()]
        return heading[:-1], heading[-1] in baselines, -np.fmax.reduce([-np.inf, *merits])

    rows = []
    for cells in sorted(lines, key=place):
        found = map(lines[cells].get, range(len(results)))
        rows.append((*cells, *(estimate(own, key) if own else None for own in found)))
    caption = (
        f"{metric.name}, with its 95% interval. {'Higher' if metric.higher_is_better else 'Lower'} "
        "is better, and a dash was not measured. Where intervals overlap widely, a difference "
        "may be chance. The best of many runs is optimistic."
    )
    header = *(["Data set"] if has_several else []), "Method", *names
    return ReportTable(f"{metric.name} of each run", header, rows, caption)


def _warnings(results: Sequence[Result], names: Sequence[str], key: str) -> Iterator[str]:
    named = [(f"“{name}”", result) for name, result in zip(names, results, strict=True)]
    pairs: dict[str, list[str]] = {}
    for (name, result), (other_name, other) in combinations(named, 2):
        for mismatch in _mismatches(result, other):
            pairs.setdefault(mismatch, []).append(f"{name} and {other_name}")
    words = results[-1].trials[0].words if results[-1].trials else None
    for mismatch, text in _MISMATCHES.items():
        if found := pairs.get(mismatch):
            who = "These runs" if len(results) == 2 else found[0]
            who = who if len(found) == 1 else f"Some runs, such as {found[0]},"
            yield f"{who} are {words.say(text) if words else text}"
    for name, result in named:
        if key not in result.metrics:
            yield f"{name} has {result.target_kind} as labels, so it has no {METRICS[key].words}."
        elif not result.finished:
            yield f"{name} did not finish, so some of its methods are missing."


def _mismatches(first: Result, second: Result) -> set[str]:
    if len(first.trials) == len(second.trials) == 1:
        couples = [(first.trials[0], second.trials[0])]
    else:  # the table sets only data sets of one name beside each other
        couples = [(a, b) for a in first.trials for b in second.trials if a.name == b.name]
    if not couples:
        return {"data"}
    return {kind for couple in couples for kind in _trial_mismatches(*couple)}


def _trial_mismatches(first: DatasetTrial, second: DatasetTrial) -> Iterator[str]:
    labels, others = _labels(first), _labels(second)
    has_same_labels = all(labels[bag] == others[bag] for bag in labels.keys() & others.keys())
    tests = [trial.test_source and trial.test_source.hashes for trial in (first, second)]
    is_other_test = all(tests) and tests[0] != tests[1]
    if first.ids != second.ids or not has_same_labels or is_other_test:
        yield "data"
        return
    if first.classes != second.classes:
        yield "positive"
    elif first.digest != second.digest:
        yield "values"
    if _folds(first) != _folds(second):
        yield "folds"


def _labels(trial: DatasetTrial) -> dict[int, object]:
    """The label of each bag that was tested."""
    actual = np.array(trial.classes)[trial.actual] if trial.classes else trial.actual
    return dict(zip(trial.bag.tolist(), actual.tolist(), strict=True))


def _folds(trial: DatasetTrial) -> bytes:
    order = np.lexsort((trial.bag, trial.splits))
    return np.array([trial.splits[order], trial.bag[order]], dtype=np.int64).tobytes()
