"""What to run. The window, the command line and the API all fill in the same `Settings`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from numbers import Integral
from typing import Any, NamedTuple

from mildm_core import catalog
from mildm_core.catalog import objects
from mildm_core.catalog.metrics import METRICS, metric_key
from mildm_core.support.errors import SettingsError
from mildm_core.target import TargetKind

UNNAMED: Any = None
"""Leaves the choice to the defaults, some of which depend on the data: see `defaults`."""

MOST_FOLDS = 10_000
MOST_REPEATS = 1_000


class Job(NamedTuple):
    """A method, with its classifier if it takes one."""

    method: str
    classifier: str | None

    @property
    def name(self) -> str:
        return f"{self.method} + {self.classifier}" if self.classifier else self.method


@dataclass(frozen=True)
class Settings:
    """An experiment, checked when it is made.

    Parameters
    ----------
    methods, classifiers : names in any letter case, as a sequence or joined by commas; or "all".
        With no method named, `auto` is tested beside aMILLDM. If a classifier, an option, `paper`
        or a sweep is asked for, aMILLDM is tested alone. The classifier is ib1 unless named,
        or ridge for numbers. "all" means all that suit the data.
        An estimator object, ours or scikit-learn's, may stand in place of a name.
    options : values by "option", for each chosen entry that has it, or by "method.option".
    paper : use the paper's σ² of 800,000, on unscaled features.
    standardise : divide each feature by its standard deviation in the training bags.
    repeats : how often the folds are drawn anew. By default 10, and fewer for large data.
    holdout : test on this share of the bags in each repetition, in place of folds.
    leave_one_out : test on each bag, or each group, in turn.
    seed : repetition r uses seed + r - 1.
    pool_sweep, sigma_sweep : also try the pool methods at a range of pool sizes, or of σ².
    compare_by : the metric that ranks methods and that significance tests use. For numbers, RMSE
        takes the place of the default.
    plain_t_test : use the paper's paired t-test, which is overconfident on overlapping folds.
    sensitivity, specificity : choose the cut-off, inside the training bags, that gives this share.
    estimators : filled in with the objects that were given, by the names that they got.
    probabilities : True calibrates every fold, with five more fits in each, and False none. By
        default, methods that test themselves are calibrated in every fold. Others are in the first
        repetition, if there are at least 10 or it takes under about a second.
    left_open : filled in with what was not chosen by name, which `settings_for` suits to the data.

    Examples
    --------
    >>> Settings(methods="milr, MILES", classifiers="svm").jobs()[1].name
    'MILES + svm'
    """

    methods: Any = UNNAMED
    classifiers: Any = UNNAMED
    options: Mapping[str, Any] = field(default_factory=dict)
    paper: bool = False
    standardise: bool = False
    folds: int = 10
    repeats: int = UNNAMED
    holdout: float | None = None
    leave_one_out: bool = False
    seed: int = 1
    pool_sweep: bool = False
    sigma_sweep: bool = False
    compare_by: str = "balanced_accuracy"
    plain_t_test: bool = False
    estimators: Mapping[str, Any] = field(default_factory=dict)
    sensitivity: float | None = None
    specificity: float | None = None
    probabilities: bool | None = None
    left_open: Mapping[str, tuple[str, tuple[str, ...]]] = field(
        default_factory=dict, compare=False, repr=False
    )

    def __post_init__(self) -> None:
        words = {name: self._open_word(name) for name in ("methods", "classifiers")}
        if self.methods is UNNAMED:
            about_pool = self.options or self.paper or self.pool_sweep or self.sigma_sweep
            others = (
                () if about_pool or self.classifiers is not UNNAMED else (catalog.DEFAULT_METHOD,)
            )
            object.__setattr__(self, "methods", (*others, catalog.DEFAULT_POOL_METHOD))
        if self.classifiers is UNNAMED:
            object.__setattr__(self, "classifiers", (catalog.DEFAULT_CLASSIFIER,))
        object.__setattr__(self, "estimators", dict(self.estimators))
        methods = self._chosen(self.methods, self.method, catalog.methods())
        # A misspelt classifier is an error even where none is needed.
        classifiers = self._chosen(self.classifiers, self.classifier, catalog.classifiers())
        if not methods:
            raise SettingsError("Choose at least one method.")
        if not any(entry.uses_classifier for entry in methods):
            classifiers = ()
        elif not classifiers:
            raise SettingsError("Choose at least one classifier.")
        # The data may yet turn out to need a regressor, whose options are checked again then.
        regressors = catalog.classifiers("numbers") if classifiers and words["classifiers"] else ()
        possible = [
            e
            for e in regressors
            if words["classifiers"] == "all" or e.name == catalog.DEFAULT_REGRESSOR
        ]
        catalog.check_options(self.options, (*methods, *classifiers, *possible))
        object.__setattr__(self, "methods", tuple(entry.name for entry in methods))
        object.__setattr__(self, "classifiers", tuple(entry.name for entry in classifiers))
        left_open = {name: (word, getattr(self, name)) for name, word in words.items() if word}
        object.__setattr__(self, "left_open", left_open)
        object.__setattr__(self, "options", dict(self.options))
        _require_whole("The number of folds", self.folds, 2, MOST_FOLDS)
        if self.repeats is not UNNAMED:
            _require_whole("The number of repetitions", self.repeats, 1, MOST_REPEATS)
        _require_whole("The seed", self.seed, -(2**31), 2**31 - 1)
        if self.holdout is not None and not 0 < self.holdout < 1:
            raise SettingsError(
                f"The held-out share must lie between 0 and 1, such as 0.3, not {self.holdout}."
            )
        if self.holdout is not None and self.leave_one_out:
            raise SettingsError("Choose either a percentage split or leave-one-out, not both.")
        for share in self.sensitivity, self.specificity:
            if share is not None and not 0 < share < 1:
                raise SettingsError(
                    f"A sensitivity or specificity lies between 0 and 1, such as 0.95, not {share}."
                )
        if self.sensitivity and self.specificity:
            raise SettingsError("Ask for a sensitivity or a specificity. One decides the other.")
        if self.paper and self.standardise:
            raise SettingsError("The paper's settings leave features unscaled: do not standardise.")
        object.__setattr__(self, "compare_by", metric_key(self.compare_by or Settings.compare_by))
        if self.probabilities is False and METRICS[self.compare_by].needs_probabilities:
            raise SettingsError(f"The {METRICS[self.compare_by].words} needs probabilities.")

    def _open_word(self, name: str) -> str:
        """Whether the methods or classifiers were given as "all", as "usual", or by name ("")."""
        given = getattr(self, name)
        if given is UNNAMED:
            return "usual"
        word, filled_in = self.left_open.get(name, ("", None))
        if given == filled_in:  # these settings are a copy
            return word
        items = given if isinstance(given, list | tuple) else [given]
        texts = " ".join(
            item for item in items if isinstance(item, str) and item not in self.estimators
        )
        return "all" if "all" in texts.lower().replace(",", " ").split() else ""

    @property
    def calibrates_fully(self) -> bool:
        """Whether every training bag of every fold is held out in turn."""
        return self.has_cut_off or bool(self.probabilities)

    @property
    def has_cut_off(self) -> bool:
        return self.sensitivity is not None or self.specificity is not None

    def _chosen(
        self, given: Any, find: Callable[[str], catalog.Entry], offered: Sequence[catalog.Entry]
    ) -> tuple[catalog.Entry, ...]:
        is_one = isinstance(given, str) or hasattr(given, "get_params")
        entries: list[catalog.Entry] = []
        for item in [given] if is_one else given:
            if not isinstance(item, str):
                entries.append(find(self._adopt(item)))
            elif item in self.estimators:
                entries.append(find(item))
            else:
                for word in item.replace(",", " ").split():
                    entries += offered if word.lower() == "all" else [find(word)]
        return tuple({entry.name: entry for entry in entries}.values())

    def _adopt(self, estimator: Any) -> str:
        """Keep an object under a name that no other has."""
        first_choice = name = objects.name_of(estimator)
        taken = set(self.estimators)
        if estimator.get_params(deep=False) and not repr(estimator).endswith("()"):
            # A catalog name must mean that method with its default settings.
            taken |= {entry.name for entry in (*catalog.methods(), *catalog.classifiers())}
        for number in count(2):
            if name not in taken:
                break
            name = f"{first_choice} ({number})"
        object.__setattr__(self, "estimators", {**self.estimators, name: estimator})
        return name

    def method(self, name: str) -> catalog.Entry:
        """The entry of a method, whether it was named or given as an object."""
        if name in self.estimators:
            return objects.entry_of(name, self.estimators[name], is_classifier=False)
        return catalog.method(name)

    def classifier(self, name: str) -> catalog.Entry:
        """The entry of a classifier, whether it was named or given as an object."""
        if name in self.estimators:
            return objects.entry_of(name, self.estimators[name], is_classifier=True)
        return catalog.classifier(name)

    def arguments(self, entry: catalog.Entry) -> dict[str, Any]:
        """The value of each of an entry's options in this experiment."""
        defaults = {option.name: option.default for option in entry.options}
        return defaults | entry.arguments(self.effective_options())

    def jobs(self) -> list[Job]:
        """Each method, with each classifier if it takes one."""
        return [
            Job(method, classifier)
            for method in self.methods
            for classifier in (self.classifiers if self.method(method).uses_classifier else [None])
        ]

    def build(self, job: Job, target: TargetKind = "classes") -> Any:
        """A job's estimator, unfitted: a `BagClassifier`, or for numbers a `BagRegressor`."""
        entry = self.method(job.method)
        inner = self._estimator(self.classifier(job.classifier), target) if job.classifier else None
        return catalog.assembled(entry, self._estimator(entry, target), inner, target)

    def _estimator(self, entry: catalog.Entry, target: TargetKind) -> Any:
        from sklearn.base import clone

        if entry.name not in self.estimators:
            return entry.build(self.effective_options(), target)
        return clone(self.estimators[entry.name]).set_params(**self.arguments(entry))

    def leaves_unscaled(self, entry: catalog.Entry) -> bool:
        """Whether a method's options tell it not to scale the features."""
        given = self.arguments(entry)
        return bool(given.get("sigma2")) or given.get("scaling") == "none"

    def depends_on_units(self) -> bool:
        """Whether a chosen method was told to measure distances in the features as they come."""
        unscaled = any(self.leaves_unscaled(self.method(name)) for name in self.methods)
        return unscaled and not self.standardise

    def effective_options(self) -> dict[str, Any]:
        """`options`, over what the paper's settings and standardising imply."""
        implied: dict[str, Any] = {}
        if self.paper:
            implied["sigma2"] = catalog.PAPER_SIGMA2
        if self.standardise:
            implied["scaling"] = "none"
        return implied | dict(self.options)


def _require_whole(what: str, value: Any, least: int, most: int) -> None:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise SettingsError(
            f"{what} must be a whole number from {least:,} to {most:,}, not {value}."
        )
