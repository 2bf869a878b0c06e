"""Naming runs by what differs between them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from mildm_core.catalog.metrics import METRICS, USUAL_METRIC
from mildm_core.evaluation.results import DatasetTrial, Result
from mildm_core.support.wording import counted, name_some

_MOST_PHRASES, _MOST_LISTED = 3, 3

_SWITCHES = {
    "standardise": ("Scaling", "standardised", "not standardised"),
    "paper": ("σ²", "the paper's σ²", "the usual σ²"),
    "plain_t_test": ("t-test", "plain t-test", "corrected t-test"),
    "pool_sweep": ("Pool-size curves", "pool-size curves", "no pool-size curves"),
    "sigma_sweep": ("σ² curves", "σ² curves", "no σ² curves"),
    "probabilities": ("Probabilities", "probabilities in every fold", "the usual probabilities"),
}
"""Each yes-or-no field of `Settings`: its title, and its phrases for yes and no."""


class Trait(NamedTuple):
    """One thing about a run. A usual one is named only where nothing else tells the run apart."""

    phrase: str
    is_usual: bool = False


def name_runs(results: Sequence[Result]) -> list[str]:
    """Name each run by what sets it apart from the others.

    Parameters
    ----------
    results : sequence of Result
        Such as a project's `results`. One that has a `name` keeps it.

    Returns
    -------
    list of str
        No two are equal. A run that differs from no other is named by its data and methods.

    Examples
    --------
    >>> runs = [mildm.evaluate("molecules.arff", methods="MILMR", folds=k) for k in (3, 5)]
    >>> name_runs(runs)
    ['3 folds', '5 folds']
    """
    differing = differences(results).values()
    phrases = []
    for position, result in enumerate(results):
        traits = [found for each in differing if (found := each[position])]
        unusual = [trait for trait in traits if not trait.is_usual]
        phrases.append([trait.phrase for trait in unusual or traits] or _plain_name(result))
    # More is said only of runs that would otherwise be taken for each other.
    brief = Counter(tuple(own[:_MOST_PHRASES]) for own in phrases)
    names: list[str] = []
    for result, own in zip(results, phrases, strict=True):
        is_enough = brief[tuple(own[:_MOST_PHRASES])] == 1
        name = first_choice = result.name or "; ".join(own[:_MOST_PHRASES] if is_enough else own)
        copies = 1
        while name in names:
            copies += 1
            name = f"{first_choice} ({copies})"
        names.append(name)
    return names


def differences(results: Sequence[Result]) -> dict[str, list[Trait | None]]:
    """By title, each run's trait wherever two runs differ. None where it does not apply."""
    readings = _readings([trial for result in results for trial in result.trials])
    traits = [dict(_traits(result, results, readings)) for result in results]
    titles = dict.fromkeys(title for own in traits for title in own)
    by_title = {title: [own.get(title) for own in traits] for title in titles}
    return {title: own for title, own in by_title.items() if len(set(own) - {None}) > 1}


def _plain_name(result: Result) -> list[str]:
    data = _listed([trial.name for trial in result.trials], "data set")
    return [phrase for phrase in (data, _listed(result.settings.methods, "method")) if phrase]


def _listed(names: Sequence[str], noun: str, others: Sequence[Sequence[str]] = ()) -> str:
    """A long list is counted, with those of its names that not every other list has."""
    if len(names) <= _MOST_LISTED:
        return ", ".join(names)
    own = [name for name in names if not all(name in other for other in others)]
    return counted(len(names), noun) + (f" with {name_some(own, _MOST_LISTED)}" if own else "")


def _traits(
    result: Result, results: Sequence[Result], readings: dict[DatasetTrial, dict[str, Trait]]
) -> Iterator[tuple[str, Trait]]:
    def listed(noun: str, names_of: Callable[[Result], Sequence[str]]) -> Trait:
        return Trait(
            _listed(names_of(result), noun, [own for r in results if (own := names_of(r))])
        )

    settings = result.settings
    if result.trials:
        yield "Data", listed("data set", lambda run: [trial.name for trial in run.trials])
    for trial in result.trials:
        yield from readings[trial].items()
    yield "Methods", listed("method", lambda run: run.settings.methods)
    if settings.classifiers:
        yield "Classifiers", listed("classifier", lambda run: run.settings.classifiers)
    for name in dict.fromkeys(name for run in results for name in run.settings.options):
        value, words = settings.options.get(name), name.replace("_", " ")
        trait = Trait(f"the usual {words}", True) if value is None else Trait(f"{words} {value}")
        yield f"Option {name}", trait
    yield from _testing_traits(result)
    for key, (title, yes, no) in _SWITCHES.items():
        yield title, Trait(yes) if getattr(settings, key) else Trait(no, True)


def _testing_traits(result: Result) -> Iterator[tuple[str, Trait]]:
    settings = result.settings
    aims = {"sensitivity": settings.sensitivity, "specificity": settings.specificity}
    asked = "".join(f"{aim} {100 * share:g}%" for aim, share in aims.items() if share)
    yield "Cut-off", Trait(asked or "no cut-off", not asked)
    if tested := next((trial for trial in result.trials if trial.has_test_file), None):
        yield "Testing", Trait(tested.scheme)
    elif settings.leave_one_out:
        yield "Testing", Trait("leave-one-out")
    else:
        held = settings.holdout
        yield "Testing", Trait(f"{100 * held:g}% held out" if held else f"{settings.folds} folds")
        if settings.repeats:
            yield "Repetitions", Trait(counted(settings.repeats, "repetition"))
        yield "Seed", Trait(f"seed {settings.seed}")
    metric = METRICS[settings.compare_by]
    is_usual = settings.compare_by in USUAL_METRIC.values()
    yield "Compare by", Trait(f"by {metric.words}", is_usual)


def _readings(trials: Sequence[DatasetTrial]) -> dict[DatasetTrial, dict[str, Trait]]:
    """How each trial's data was read, beside the others of its name."""
    readings = {}
    digests: dict[tuple[object, ...], list[str]] = {}
    for trial in trials:
        traits = _reading(trial, [other for other in trials if other.name == trial.name])
        # What none of these explains, such as a file that was edited, still shows in the digest.
        seen = digests.setdefault((trial.name, *traits.values()), [])
        if trial.digest not in seen:
            seen.append(trial.digest)
        version = seen.index(trial.digest) + 1
        traits["Version"] = Trait(f"version {version} of {trial.name}")
        readings[trial] = {f"{title} of {trial.name}": trait for title, trait in traits.items()}
    return readings


def _reading(trial: DatasetTrial, namesakes: Sequence[DatasetTrial]) -> dict[str, Trait]:
    about = trial.description
    is_grouped = trial.groups is not None
    traits = {
        "Size": Trait(counted(about.bags, namesakes[-1].words.bag)),
        "Classes": Trait(name_some(sorted(trial.classes), _MOST_LISTED) or "numbers"),
        "Groups": Trait(f"grouped by {trial.group_word}" if is_grouped else "no groups"),
    }
    if len(trial.classes) == 2:
        traits["Positive class"] = Trait(f"positive class {trial.classes[1]}")
    # The import view also lists the columns that were never features, which explain nothing.
    has_fewer = any(other.description.features > about.features for other in namesakes)
    ignored = trial.source.options.ignore if trial.source else ()
    without = f" without {name_some(ignored, _MOST_LISTED)}" if ignored and has_fewer else ""
    return traits | {"Features": Trait(counted(about.features, "feature") + without)}
