"""Tables of the tests between methods."""

from collections.abc import Sequence

from mildm_core.catalog.metrics import METRICS
from mildm_core.evaluation.significance import LEVEL, Comparison, Pair, Ranking
from mildm_core.evaluation.verdicts import p_text, ranking_test
from mildm_core.reporting.cells import (
    PValue,
    measured,
)
from mildm_core.reporting.report_table import ReportTable
from mildm_core.support.wording import counted


def _pairs_table(title: str, comparison: Comparison, pairs: Sequence[Pair]) -> ReportTable:
    lines = [
        (
            pair.better.name,
            pair.worse.name,
            measured(comparison.metric, abs(pair.difference)),
            PValue(pair.p),
            PValue(pair.adjusted_p),
            "significant" if pair.significant else "could be chance",
        )
        for pair in pairs
    ]
    caption = (
        f"Differences in {METRICS[comparison.metric].words}, by the "
        f"{comparison.trial.words.say(comparison.test)} for "
        f"{counted(len(pairs), 'pair')}. Significant means an adjusted p below {LEVEL}."
    )
    return ReportTable(
        title, ("Ahead", "Behind", "Difference", "p", "Adjusted p", "Finding"), lines, caption
    )


def significance_table(comparison: Comparison) -> ReportTable:
    """Every two methods, those with the best one first.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returned.

    Returns
    -------
    ReportTable
        Its `to_frame()` gives a DataFrame.
    """
    return _pairs_table("Differences between methods", comparison, comparison.pairs)


def baseline_table(comparison: Comparison) -> ReportTable:
    """Each method against the majority class, or the training mean.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returned.

    Returns
    -------
    ReportTable
        Its `to_frame()` gives a DataFrame.
    """
    baseline = "majority class" if comparison.trial.classes else "training mean"
    return _pairs_table(f"Against the {baseline}", comparison, comparison.against_baseline)


def ranks_table(ranking: Ranking) -> ReportTable:
    """Each method's mean rank over the data sets.

    Parameters
    ----------
    ranking : Ranking
        What `rank_methods` returned.

    Returns
    -------
    ReportTable
        Its `to_frame()` gives a DataFrame.
    """
    caption = (
        f"By {METRICS[ranking.metric].words} over {ranking.datasets} data sets, for the methods "
        f"that finished on all of them. Rank 1 is the best. "
        f"By the {ranking_test(ranking)}, {p_text(ranking.p)}."
    )
    lines = list(ranking.mean_ranks.items())
    return ReportTable("Mean ranks", ("Method", "Mean rank"), lines, caption)
