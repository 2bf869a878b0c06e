"""Finding methods and classifiers by name, plug-ins included, and building them."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from typing import Any

from mildm_core.catalog.entries import Entry, Option
from mildm_core.catalog.methods import CLASSIFIERS, METHODS
from mildm_core.support.errors import SettingsError
from mildm_core.target import TargetKind

PLUGIN_GROUP = "mildm.plugins"
DEFAULT_METHOD = "auto"
DEFAULT_POOL_METHOD = "aMILLDM"
"""Stands beside the default in a test, and in its place once anything about a pool is asked for."""
DEFAULT_CLASSIFIER = "ib1"
DEFAULT_REGRESSOR = "ridge"
PAPER_SIGMA2 = 800_000.0


@cache
def _installed() -> tuple[tuple[Entry, ...], tuple[str, ...]]:
    entries, problems = [*METHODS, *CLASSIFIERS], []
    for point in sorted(entry_points(group=PLUGIN_GROUP), key=lambda point: point.name):
        try:
            entries.append(_checked(point.load(), entries))
        except (Exception, SystemExit) as error:
            problems.append(
                f"The plug-in {point.name} was skipped: {error or type(error).__name__}"
            )
    return tuple(entries), tuple(problems)


def _checked(entry: Any, known: list[Entry]) -> Entry:
    if not isinstance(entry, Entry) or not all(isinstance(o, Option) for o in entry.options):
        raise TypeError("its entry point is not a mildm_core.catalog.Entry with Options.")
    if not entry.name.replace("-", "_").isidentifier():
        raise ValueError(f"its name, {entry.name}, must be one word.")
    if entry.name.casefold() in ("all", *(other.name.casefold() for other in known)):
        raise ValueError(f"the name {entry.name} is taken.")
    if find_spec(entry.target.partition(":")[0]) is None:  # importing it would slow every start
        raise ValueError(f"there is no module for its target, {entry.target}.")
    return entry


def _suited(target: TargetKind | None) -> list[Entry]:
    return [entry for entry in _installed()[0] if target is None or target in entry.suits]


def methods(target: TargetKind | None = None) -> tuple[Entry, ...]:
    """Those that can learn this kind of target, or all."""
    return tuple(entry for entry in _suited(target) if entry.kind != "classifier")


def classifiers(target: TargetKind | None = "classes") -> tuple[Entry, ...]:
    """The learners of rows that follow a mapping. Those of numbers are regressors."""
    return tuple(entry for entry in _suited(target) if entry.kind == "classifier")


def plugin_problems() -> tuple[str, ...]:
    """Why any installed plug-in was skipped."""
    return _installed()[1]


def _find(name: str, entries: tuple[Entry, ...], what: str) -> Entry:
    by_name = {entry.name.casefold(): entry for entry in entries}
    wanted = str(name).strip().casefold()
    if wanted in by_name:
        return by_name[wanted]
    close = get_close_matches(wanted, by_name, 1)
    hint = f" Did you mean {by_name[close[0]].name}?" if close else ""
    choices = ", ".join(entry.name for entry in entries)
    raise SettingsError(f"There is no {what} called {name}.{hint} The choices are {choices}.")


def method(name: str) -> Entry:
    """The method of this name, in any letter case."""
    return _find(name, methods(), "method")


def classifier(name: str) -> Entry:
    """The classifier of this name, in any letter case."""
    return _find(name, classifiers(None), "classifier")


def check_options(options: Mapping[str, Any], entries: Iterable[Entry]) -> None:
    """Refuse a bad value, and an option that none of these entries would use."""
    known: dict[str, None] = {}
    for entry in entries:
        entry.arguments(options)
        for option in entry.options:
            known |= dict.fromkeys([option.name, f"{entry.name}.{option.name}"])
    for key in options:
        if key.casefold() not in map(str.casefold, known):
            theirs = ", ".join(name for name in known if "." not in name) or "none"
            raise SettingsError(
                f"No chosen method or classifier has an option called {key}. They have: {theirs}."
            )


def build(
    method_name: str | None = None,
    classifier_name: str | None = None,
    options: Mapping[str, Any] | None = None,
    target: TargetKind = "classes",
) -> Any:
    """Make a method by its name.

    Parameters
    ----------
    method_name : None means `auto` or, given a classifier or options, aMILLDM.
    classifier_name : None means ib1. A method that needs no classifier ignores it.
    options : values by "option" or by "method.option".
    target : "classes", or "numbers" for a regressor, where the classifier defaults to ridge.

    Returns
    -------
    An unfitted scikit-learn estimator of bags.

    Examples
    --------
    >>> build("MILES", "svm", {"C": 10})
    MappedClassifier(classifier=LinearSVM(C=10.0), mapping=MILES())
    """
    default = DEFAULT_POOL_METHOD if classifier_name or options else DEFAULT_METHOD
    entry, options, inner = method(method_name or default), options or {}, None
    if entry.uses_classifier:
        usual = DEFAULT_REGRESSOR if target == "numbers" else DEFAULT_CLASSIFIER
        inner = classifier(classifier_name or usual).build(options, target)
    return assembled(entry, entry.build(options, target), inner, target)


def assembled(
    entry: Entry, estimator: Any, row_learner: Any, target: TargetKind = "classes"
) -> Any:
    """A method's estimator, joined to its classifier or regressor as its kind needs."""
    from mildm_core.estimator import BagClassifier, BagRegressor
    from mildm_core.learners.foreign import ForeignLearner, ForeignRegressor
    from mildm_core.learners.mapped import MappedClassifier, MappedRegressor

    is_number = target == "numbers"
    if entry.kind == "mapping":
        return (MappedRegressor if is_number else MappedClassifier)(estimator, row_learner)
    if entry.kind == "wrapper":
        return estimator.set_params(classifier=row_learner)
    if isinstance(estimator, BagClassifier | BagRegressor):
        return estimator
    return (ForeignRegressor if is_number else ForeignLearner)(estimator)
