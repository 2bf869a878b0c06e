"""The report of an experiment: a page that stands alone, the detail, and an appendix."""

from collections.abc import Iterator, Sequence

from mildm_core.data.dataset import Dataset
from mildm_core.evaluation.results import DatasetTrial, Result
from mildm_core.evaluation.significance import Ranking, rank_methods
from mildm_core.evaluation.verdicts import overall_verdict
from mildm_core.reporting import tables
from mildm_core.reporting.contents.appendix import appendix_of
from mildm_core.reporting.contents.cautions import warning_blocks
from mildm_core.reporting.contents.details import detail_blocks
from mildm_core.reporting.contents.features import feature_blocks
from mildm_core.reporting.contents.findings import Finding, findings_of
from mildm_core.reporting.contents.first_page import first_page
from mildm_core.reporting.contents.methods import methods_blocks
from mildm_core.reporting.document import Block, Document, Paragraph, Section, document_of, items_of
from mildm_core.support.wording import name_some


def report_of(result: Result, datasets: Sequence[Dataset] = (), in_full: bool = False) -> Document:
    """`in_full` adds the tables that are too long to read, for a spreadsheet."""
    findings, ranking = findings_of(result, datasets), rank_methods(result)
    sections = [
        Section("Summary", list(first_page(result, findings))),
        Section("Data", list(_data(result.trials))),
        Section("Warnings", warning_blocks(result)),
        Section("Across data sets", list(_overview(result, ranking))),
        *(part for each in findings for part in _sections_on(result, each, in_full)),
        Section("Methods", methods_blocks(result, findings, ranking)),
        *appendix_of(result, findings, ranking, in_full),
    ]
    names = [*(trial.name for trial in result.trials), *(f.dataset for f in result.failures)]
    subject = name_some(list(dict.fromkeys(names)), 3)
    started = result.started[:16].replace("T", " at ")
    return document_of(
        f"MILDM report: {subject}" if subject else "MILDM report",
        f"Run on {started}" if started else "",
        sections,
    )


def _data(trials: Sequence[DatasetTrial]) -> Iterator[Block]:
    if trials:
        yield tables.data_table(trials)
    for trial in trials:
        yield from items_of(f"Notes on {trial.name}", trial.description.notes)


def _overview(result: Result, ranking: Ranking | None) -> Iterator[Block]:
    if ranking:
        yield Paragraph(overall_verdict(result))
    if len(result.trials) > 1 and result.rows:
        yield tables.overview_table(result, result.settings.compare_by)


def _sections_on(result: Result, finding: Finding, in_full: bool) -> Iterator[Section]:
    name = finding.trial.name
    yield Section(f"Results on {name}", list(detail_blocks(result, finding, in_full)), name)
    if len(result.trials) == 1:  # those of several data sets are in the appendix
        yield Section("Which features", feature_blocks(finding, in_full), name)
