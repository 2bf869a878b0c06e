"""Every table of results. Cells hold raw values, so that they sort and export exactly."""

from mildm_core.reporting.cells import Cell, Plain, PValue, Seconds, cell_text, sort_key
from mildm_core.reporting.report_table import ReportTable, flat
from mildm_core.reporting.tables.bags import confusion_table, data_table, outcomes_table
from mildm_core.reporting.tables.common import (
    cut_off_words,
    listed_rows,
    marks_of,
    spread_words,
    unit_name,
    words_of,
)
from mildm_core.reporting.tables.differences import baseline_table, ranks_table, significance_table
from mildm_core.reporting.tables.metrics import (
    class_auc_table,
    overview_table,
    results_table,
    results_tables,
    times_table,
)
from mildm_core.reporting.tables.sweeps import (
    OPTIMISTIC,
    SWEPT,
    SweepKind,
    best_point,
    sweep_of,
    sweep_points_table,
    sweep_table,
)

__all__ = [
    "OPTIMISTIC",
    "SWEPT",
    "Cell",
    "PValue",
    "Plain",
    "ReportTable",
    "Seconds",
    "SweepKind",
    "baseline_table",
    "best_point",
    "cell_text",
    "class_auc_table",
    "confusion_table",
    "cut_off_words",
    "data_table",
    "flat",
    "listed_rows",
    "marks_of",
    "outcomes_table",
    "overview_table",
    "ranks_table",
    "results_table",
    "results_tables",
    "significance_table",
    "sort_key",
    "spread_words",
    "sweep_of",
    "sweep_points_table",
    "sweep_table",
    "times_table",
    "unit_name",
    "words_of",
]
