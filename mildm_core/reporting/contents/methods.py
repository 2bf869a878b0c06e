"""How an experiment was done, in words that can go into a paper."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from mildm_core import catalog
from mildm_core.catalog.metrics import METRICS
from mildm_core.data.source import ReadOptions
from mildm_core.evaluation.results import DatasetTrial, Result
from mildm_core.evaluation.settings import Settings
from mildm_core.evaluation.significance import LEVEL, Comparison, Ranking
from mildm_core.evaluation.verdicts import ranking_test
from mildm_core.reporting.contents.algorithms import (
    FILLING_IN,
    STANDARDISING,
    References,
    algorithm_blocks,
    paragraph,
)
from mildm_core.reporting.contents.findings import Finding
from mildm_core.reporting.contents.reading import reading_choices, what_a_bag_is
from mildm_core.reporting.document import Block
from mildm_core.reporting.tables import words_of
from mildm_core.support.phrases import said
from mildm_core.support.wording import counted
from mildm_core.support.words import Words

_NADEAU_AND_BENGIO = (
    "C. Nadeau and Y. Bengio. Inference for the generalization error. Machine Learning, 52(3), "
    "2003."
)
_HOLM = (
    "S. Holm. A simple sequentially rejective multiple test procedure. Scandinavian Journal of "
    "Statistics, 6(2), 1979."
)
_FRIEDMAN = (
    "M. Friedman. The use of ranks to avoid the assumption of normality implicit in the analysis "
    "of variance. Journal of the American Statistical Association, 32(200), 1937."
)


def methods_blocks(
    result: Result, findings: Sequence[Finding], ranking: Ranking | None
) -> list[Block]:
    settings, references = result.settings, References()
    words, comparisons = words_of(result.trials), [each.comparison for each in findings]
    chosen = [
        *((name, settings.method) for name in settings.methods),
        *((name, settings.classifier) for name in settings.classifiers),
    ]
    readings = {each.trial: each.reading for each in findings}
    return [
        *paragraph("Data.", _data(result.trials, readings)),
        *algorithm_blocks(chosen, settings.effective_options(), words, references),
        *paragraph("Preprocessing.", _preprocessing(settings, words)),
        *paragraph("Validation.", _protocol(result, words)),
        *paragraph("Measures.", _measures(result, words)),
        *paragraph("Probabilities.", _probabilities(result, words)),
        *paragraph("Intervals.", map(words.say, _intervals(result))),
        *paragraph("Tests.", _tests(comparisons, ranking, references)),
        *paragraph("Features.", map(words.say, _features(findings))),
        *paragraph("Software.", [f"{software_of(result)}."] if result.versions else []),
        *references.blocks(),
    ]


def software_of(result: Result) -> str:
    names = {
        "mildm": "MILDM",
        "python": "Python",
        "numpy": "NumPy",
        "scipy": "SciPy",
        "sklearn": "scikit-learn",
    }
    return ", ".join(
        f"{names.get(name, name)} {number}" for name, number in result.versions.items()
    )


def _data(
    trials: Sequence[DatasetTrial], readings: Mapping[DatasetTrial, ReadOptions | None]
) -> Iterator[str]:
    if not trials:
        return
    yield what_a_bag_is(words_of(trials))
    alike: dict[str, list[str]] = {}
    for trial in trials:
        reading = readings.get(trial)
        choices = " ".join([*reading_choices(reading, trial.words, trial.source), _grouping(trial)])
        alike.setdefault(choices, []).append(trial.name)
    for choices, names in alike.items():
        yield choices if len(alike) == 1 else f"In {', '.join(names)}: {choices}"
    if any(trial.description.notes for trial in trials):
        yield "The notes under Data say what else was decided or noticed in reading."


def _grouping(trial: DatasetTrial) -> str:
    words, group = trial.words, trial.group_word
    if trial.groups is None:
        return words.say("Bags were in no groups, and were taken to be independent.")
    groups = counted(int(trial.groups.max()) + 1, group or "group")
    if trial.has_test_file:
        return said(words, t"The bags came from {groups}, which the intervals and tests allow for.")
    return said(
        words,
        t"The bags came from {groups}, none of which was ever split between training and test.",
    )


def _preprocessing(settings: Settings, words: Words) -> Iterator[str]:
    yield words.say(FILLING_IN)
    if settings.standardise:
        yield words.say(STANDARDISING)
    else:
        yield from _scaling(settings, words)
    if settings.paper:
        yield "The settings were those of the MILDM paper."


def _features(findings: Sequence[Finding]) -> Iterator[str]:
    if any(each.features is not None for each in findings):
        yield (
            "To rank the features, the best method was trained again on all the labelled bags, and "
            "each feature was related to that model's scores and telling instances. None is said "
            "to stand out unless the model beats chance on held-out bags. This is exploratory."
        )


def _on(names: Sequence[str], everywhere: int) -> str:
    return "" if len(names) == everywhere else f" on {', '.join(names)}"


def _protocol(result: Result, words: Words) -> Iterator[str]:
    settings, schemes = result.settings, dict[str, list[str]]()
    for trial in result.trials:
        schemes.setdefault(trial.scheme, []).append(trial.name)
    if not schemes:
        return
    ways = "; ".join(scheme + _on(names, len(result.trials)) for scheme, names in schemes.items())
    yield f"Performance was estimated by {ways}."
    if uses_seed(result):
        by = "class" if result.target_kind == "classes" else "the size of the label"
        yield words.say(
            f"Whole bags were assigned at random, stratified by {by}, from seed {settings.seed}."
        )
    if len(settings.jobs()) > 1:
        yield words.say("Every method was trained and tested on the same bags.")
        yield (
            "The best was picked by these same tests, with no outer loop, so its "
            "figures are optimistic."
        )
    yield words.say("Whatever a method fits, scales or chooses came from its training bags alone.")


def _scaling(settings: Settings, words: Words) -> Iterator[str]:
    installed = {entry.name for entry in catalog.methods()} | set(settings.estimators)
    scaled: list[str] = []
    unscaled: list[str] = []
    for entry in (settings.method(name) for name in settings.methods if name in installed):
        if entry.takes("scaling"):
            (unscaled if settings.leaves_unscaled(entry) else scaled).append(entry.name)
    if scaled:
        yield (
            f"For {', '.join(scaled)}, features whose spreads in the training "
            f"{words.bags} were unlike "
            "were scaled to about the same spread."
        )
    if unscaled:
        yield f"For {', '.join(unscaled)}, distances were taken on unscaled features."


def uses_seed(result: Result) -> bool:
    """Neither leave-one-out nor a test file involves chance."""
    has_test_file = any(trial.has_test_file for trial in result.trials)
    return not (result.settings.leave_one_out or has_test_file)


def _measures(result: Result, words: Words) -> Iterator[str]:
    trials = result.trials
    if trials and result.target_kind == "numbers":
        yield (
            "The labels are numbers, and were learned by regression. The root mean squared error "
            "(RMSE), mean absolute error (MAE), R² and Spearman's ρ were each taken over all the "
            "predictions of a repetition, and averaged over any repetitions. The baseline "
            f"predicts the mean label of the training {words.bags}."
        )
        return
    if binary := [trial for trial in trials if len(trial.classes) == 2]:
        classes = "; ".join(t.classes[1] + _on([t.name], len(trials)) for t in binary)
        yield (
            f"F-measure, precision, recall (sensitivity) and specificity are those of the positive "
            f"class: {classes}."
        )
    if len(binary) < len(trials):
        yield (
            "With more than two classes, F-measure, precision, recall, specificity and AUC take "
            "each class against the rest, and are averaged with equal weight on each class."
        )
    if trials:
        yield (
            "Balanced accuracy is the mean of the classes' recalls. The baseline "
            "always answers the commonest class."
        )
        yield "AUC is the area under the ROC curve of the graded scores, not of the labels."
    if any(trial.fold.any() for trial in trials):
        yield "A plotted curve pools each repetition's predictions."
    if any(trial.fold.any() and not trial.pooled for trial in trials):
        yield "AUC is taken within each fold, so it can differ a little from the plotted area."


def _intervals(result: Result) -> Iterator[str]:
    if not result.rows:
        return
    yield "A 95% interval counts each bag once, however often it was tested."
    if any(trial.groups is not None for trial in result.trials):
        yield "The bags of a group count for fewer, as far as their results go together."
    if result.target_kind == "classes":
        yield (
            "Intervals are Wilson's for shares and the Brier score, and Newcombe's for AUC, on the "
            "effective number of bags."
        )
    else:
        yield (
            "Intervals are t intervals on the logarithm of the errors for RMSE, MAE and R², and by "
            "Fisher's transformation for Spearman's ρ."
        )
    if not all(trial.has_test_file for trial in result.trials):
        yield "They allow for the tested bags also training the other models."


def _probabilities(result: Result, words: Words) -> Iterator[str]:
    calibrated = [row for row in result.rows if row.probabilities is not None]
    if calibrated:
        yield (
            "Probabilities came from a logistic fit (Platt's method) to scores that were held out "
            "inside each training set. The Brier score is their mean squared error."
        )
    partly = [row.name for row in calibrated if np.isnan(row.by_fold("brier")).any()]
    if partly:
        names = ", ".join(dict.fromkeys(partly))
        yield f"For {names}, only some folds were calibrated, and the score covers those."
    if result.rows and result.settings.has_cut_off:
        name = "sensitivity" if result.settings.sensitivity else "specificity"
        yield (
            f"The score from which {words.say('a bag')} is called positive was chosen anew in each "
            "training set, "
            f"to give a {name} of {getattr(result.settings, name):g} on its held-out scores. "
            "AUC and the Brier score do not depend on it."
        )


def _tests(
    comparisons: Sequence[Comparison], ranking: Ranking | None, references: References
) -> Iterator[str]:
    alike: dict[tuple[str, str], list[Comparison]] = {}
    for comparison in comparisons:
        alike.setdefault((comparison.metric, comparison.test), []).append(comparison)
    for (metric, test), members in alike.items():
        place = _on([member.trial.name for member in members], len(comparisons))
        words = words_of([member.trial for member in members])
        sources = references.cite(_NADEAU_AND_BENGIO if members[0].corrects_overlap else "", _HOLM)
        yield (
            f"Differences in {METRICS[metric].words}{place} were judged by "
            f"the {words.say(test)}{sources}, two-sided, at the {LEVEL} level."
        )
        yield (
            "The pairs of methods are one family for the adjustment, and the "
            "comparisons with the baseline another."
        )
        if members[0].ignores_overlap:
            yield "That test is overconfident when training sets overlap, as they do here."
    if ranking:
        source = references.cite(_FRIEDMAN if ranking.is_by_friedman else "")
        yield (
            f"Across data sets, methods were ranked by {METRICS[ranking.metric].words} and the "
            f"ranks compared by the {ranking_test(ranking)}{source}."
        )
