"""How an experiment was done, in words that can go into a paper."""

from collections.abc import Iterator, Sequence

import numpy as np

from mildm_core import catalog
from mildm_core.catalog.metrics import METRICS
from mildm_core.evaluation.results import Result
from mildm_core.evaluation.settings import Settings
from mildm_core.evaluation.significance import LEVEL, Comparison, Ranking
from mildm_core.evaluation.verdicts import ranking_test
from mildm_core.reporting.document import Block, Items, Paragraph
from mildm_core.support.errors import SettingsError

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

_OVERRIDDEN_BY_SIGMA = ("width", "scaling")


class _References(dict[str, int]):
    """Each source's number, in the order of first mention."""

    def cite(self, *sources: str) -> str:
        numbers = [self.setdefault(source, len(self) + 1) for source in sources if source]
        return f" {numbers}" if numbers else ""


def methods_blocks(
    result: Result, comparisons: Sequence[Comparison], ranking: Ranking | None
) -> list[Block]:
    settings, references = result.settings, _References()
    entries = list(_entries(settings, references))
    paragraphs = (
        _protocol(result),
        _measures(result),
        _intervals(result),
        _probabilities(result),
        _tests(comparisons, ranking, references),
    )
    blocks: list[Block] = [
        Items("Methods and settings", entries),
        *(Paragraph(text) for sentences in paragraphs if (text := " ".join(sentences))),
    ]
    return [*blocks, Items("References", list(references), True)] if references else blocks


def _entries(settings: Settings, references: _References) -> Iterator[str]:
    kinds = (settings.method, settings.methods), (settings.classifier, settings.classifiers)
    for find, names in kinds:
        for name in names:
            try:
                entry = find(name)
            except SettingsError:  # a stored result can outlive its plug-in
                yield f"{name}: not installed on this computer."
                continue
            given, values = settings.arguments(entry), []
            for option in entry.options:
                if not (option.name in _OVERRIDDEN_BY_SIGMA and given.get("sigma2")):
                    value = given[option.name]
                    shown = option.automatic if value is None else _shown(value)
                    values.append(f"{option.label}: {shown}.")
            yield " ".join([f"{name}{references.cite(entry.citation)}.", entry.summary, *values])


def _shown(value: object) -> str:
    return f"{value:,.12g}" if isinstance(value, int | float) else str(value)


def _on(names: Sequence[str], everywhere: int) -> str:
    return "" if len(names) == everywhere else f" on {', '.join(names)}"


def _protocol(result: Result) -> Iterator[str]:
    settings, schemes = result.settings, dict[str, list[str]]()
    for trial in result.trials:
        schemes.setdefault(trial.scheme, []).append(trial.name)
    if not schemes:
        return
    ways = "; ".join(scheme + _on(names, len(result.trials)) for scheme, names in schemes.items())
    yield f"Performance was estimated by {ways}."
    if uses_seed(result):
        by = "class" if result.target_kind == "classes" else "the size of the label"
        yield f"Whole bags were assigned at random, stratified by {by}, from seed {settings.seed}."
    if len(settings.jobs()) > 1:
        yield "Every method was trained and tested on the same bags."
    yield "Whatever a method fits, scales or chooses came from its training bags alone."
    if settings.standardise:
        yield "Each feature was divided by its standard deviation in the training bags."
    else:
        yield from _scaling(settings)
    if settings.paper:
        yield "The settings were those of the MILDM paper."


def _scaling(settings: Settings) -> Iterator[str]:
    installed = {entry.name for entry in catalog.methods()} | set(settings.estimators)
    scaled: list[str] = []
    unscaled: list[str] = []
    for entry in (settings.method(name) for name in settings.methods if name in installed):
        if entry.takes("scaling"):
            (unscaled if settings.leaves_unscaled(entry) else scaled).append(entry.name)
    if scaled:
        yield (
            f"For {', '.join(scaled)}, features whose spreads in the training bags were unlike "
            "were scaled to about the same spread."
        )
    if unscaled:
        yield f"For {', '.join(unscaled)}, distances were taken on unscaled features."


def uses_seed(result: Result) -> bool:
    """Neither leave-one-out nor a test file involves chance."""
    has_test_file = any(trial.has_test_file for trial in result.trials)
    return not (result.settings.leave_one_out or has_test_file)


def _measures(result: Result) -> Iterator[str]:
    trials = result.trials
    if trials and result.target_kind == "numbers":
        yield (
            "The labels are numbers, and were learned by regression. The root mean squared error "
            "(RMSE), mean absolute error (MAE), R² and Spearman's ρ were each taken over all the "
            "predictions of a repetition, and averaged over any repetitions. The baseline "
            "predicts the mean label of the training bags."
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


def _probabilities(result: Result) -> Iterator[str]:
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
            "The score from which a bag is called positive was chosen anew in each training set, "
            f"to give a {name} of {getattr(result.settings, name):g} on its held-out scores. "
            "AUC and the Brier score do not depend on it."
        )


def _tests(
    comparisons: Sequence[Comparison], ranking: Ranking | None, references: _References
) -> Iterator[str]:
    alike: dict[tuple[str, str], list[Comparison]] = {}
    for comparison in comparisons:
        alike.setdefault((comparison.metric, comparison.test), []).append(comparison)
    for (metric, test), members in alike.items():
        place = _on([member.trial.name for member in members], len(comparisons))
        sources = references.cite(_NADEAU_AND_BENGIO if members[0].corrects_overlap else "", _HOLM)
        yield (
            f"Differences in {METRICS[metric].words}{place} were judged by "
            f"the two-sided {test}{sources}, at the {LEVEL} level."
        )
        if members[0].ignores_overlap:
            yield "That test is overconfident when training sets overlap, as they do here."
    if ranking:
        source = references.cite(_FRIEDMAN if ranking.is_by_friedman else "")
        yield (
            f"Across data sets, methods were ranked by {METRICS[ranking.metric].words} and the "
            f"ranks compared by the {ranking_test(ranking)}{source}."
        )
