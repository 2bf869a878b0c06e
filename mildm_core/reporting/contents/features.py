"""The part of a report about a model's leading features."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mildm_core.reporting.contents.findings import Finding
from mildm_core.reporting.contents.items import example_plot
from mildm_core.reporting.document import Block, Paragraph, Plot, plot_of
from mildm_core.reporting.report_table import ReportTable

if TYPE_CHECKING:
    from mildm_core.model.answers import FeatureRanking

_MOST_LISTED = 10


def feature_blocks(finding: Finding, in_full: bool) -> list[Block]:
    """The finding, its plot and its table; or else one line that says why there are none."""
    ranking, trial = finding.features, finding.trial
    if ranking is None:
        return [Paragraph(finding.why_unranked)]
    blocks: list[Block] = [
        Paragraph(ranking.sentence),
        Paragraph(
            f"This describes {finding.best.name}, trained on all the labelled {trial.words.bags} "
            f"of {trial.name}. It shows what goes with that model's answers, which need not be a "
            "cause, and it means little unless the method beats the baseline."
        ),
        *([example_plot(finding.example)] if finding.example is not None else []),
    ]
    if ranking.is_readable:
        blocks += [features_plot(ranking)] if ranking.stands_out else []
        blocks.append(features_table(ranking, None if in_full else _MOST_LISTED))
    return blocks


def features_plot(ranking: FeatureRanking) -> Plot:
    caption = "The features by their part in the model's answers."
    return plot_of(caption, "features_figure", ranking)


def features_table(ranking: FeatureRanking, most: int | None = _MOST_LISTED) -> ReportTable:
    rows, caption = ranking.rows()[:most], "Importance runs from 0 to 1."
    if len(rows) < len(ranking):
        caption += f" These are the first {len(rows)} of {len(ranking):,} features."
    header = [name.replace("_", " ").capitalize() for name in ranking.header]
    return ReportTable("Features", header, rows, caption)
