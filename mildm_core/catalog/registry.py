"""Finding methods and classifiers by name, plug-ins included, and building them."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from mildm_core.catalog.entries import Entry, Option
from mildm_core.catalog.methods import CLASSIFIERS, METHODS
from mildm_core.support.errors import SettingsError

if TYPE_CHECKING:
    from mildm_core.estimator import BagClassifier

PLUGIN_GROUP = "mildm.plugins"
DEFAULT_METHOD = "auto"
DEFAULT_POOL_METHOD = "aMILLDM"
"""Stands beside the default in a test, and in its place once anything about a pool is asked for."""
DEFAULT_CLASSIFIER = "ib1"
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


def methods() -> tuple[Entry, ...]:
    return tuple(entry for entry in _installed()[0] if entry.kind != "classifier")


def classifiers() -> tuple[Entry, ...]:
    return tuple(entry for entry in _installed()[0] if entry.kind == "classifier")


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
    return _find(name, classifiers(), "classifier")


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
) -> "BagClassifier":
    """Make a method by its name.

    Parameters
    ----------
    method_name : None means `auto` or, given a classifier or options, aMILLDM.
    classifier_name : None means ib1. A method that needs no classifier ignores it.
    options : values by "option" or by "method.option".

    Returns
    -------
    An unfitted scikit-learn classifier of bags.

    Examples
    --------
    >>> build("MILES", "svm", {"C": 10})
    MappedClassifier(classifier=LinearSVM(C=10.0), mapping=MILES())
    """
    default = DEFAULT_POOL_METHOD if classifier_name or options else DEFAULT_METHOD
    entry, options, inner = method(method_name or default), options or {}, None
    if entry.uses_classifier:
        inner = classifier(classifier_name or DEFAULT_CLASSIFIER).build(options)
    return assembled(entry, entry.build(options), inner)


def assembled(entry: Entry, estimator: Any, row_classifier: Any) -> "BagClassifier":
    """A method's estimator, joined to its classifier in the way that its kind needs."""
    from mildm_core.estimator import BagClassifier
    from mildm_core.learners.foreign import ForeignLearner
    from mildm_core.learners.mapped import MappedClassifier

    if entry.kind == "mapping":
        return MappedClassifier(estimator, row_classifier)
    if entry.kind == "wrapper":
        return estimator.set_params(classifier=row_classifier)
    return estimator if isinstance(estimator, BagClassifier) else ForeignLearner(estimator)
