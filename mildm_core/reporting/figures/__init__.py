"""Every plot. Each function returns a new `Figure`, and may be called on any thread.

Every line in an axes' `lines`, and every bar, is data, and its label is its name as it was given.
Guides, such as the diagonal of chance, are collections.
"""

from mildm_core.reporting.figures.agreement import (
    calibration_figure,
    predicted_figure,
    residuals_figure,
)
from mildm_core.reporting.figures.answers import best_figure, predictions_figure
from mildm_core.reporting.figures.by_class import feature_by_class_figure, pair_by_class_figure
from mildm_core.reporting.figures.comparisons import (
    comparison_figure,
    confusion_figure,
    max_average_figure,
    ranks_figure,
)
from mildm_core.reporting.figures.curves import (
    pool_size_figure,
    precision_recall_figure,
    roc_figure,
    sigma_figure,
)
from mildm_core.reporting.figures.data import (
    bag_sizes_figure,
    class_balance_figure,
    label_histogram_figure,
    scatter_figure,
)
from mildm_core.reporting.figures.features import (
    feature_figure,
    feature_pair_figure,
    features_figure,
)
from mildm_core.reporting.figures.folder import save_drawings, save_figures
from mildm_core.reporting.figures.grid import grid_figure, is_grid, leading_rows
from mildm_core.reporting.figures.heat_map import heat_map_figure
from mildm_core.reporting.figures.items import item_figure, raw_item_figure
from mildm_core.reporting.figures.saving import FIGURE_SIZES, FIGURE_SUFFIXES, save_figure
from mildm_core.reporting.figures.themes import DARK, LIGHT, Theme

__all__ = [
    "DARK",
    "FIGURE_SIZES",
    "FIGURE_SUFFIXES",
    "LIGHT",
    "Theme",
    "bag_sizes_figure",
    "best_figure",
    "calibration_figure",
    "class_balance_figure",
    "comparison_figure",
    "confusion_figure",
    "feature_by_class_figure",
    "feature_figure",
    "feature_pair_figure",
    "features_figure",
    "grid_figure",
    "heat_map_figure",
    "is_grid",
    "item_figure",
    "label_histogram_figure",
    "leading_rows",
    "max_average_figure",
    "pair_by_class_figure",
    "pool_size_figure",
    "precision_recall_figure",
    "predicted_figure",
    "predictions_figure",
    "ranks_figure",
    "raw_item_figure",
    "residuals_figure",
    "roc_figure",
    "save_drawings",
    "save_figure",
    "save_figures",
    "scatter_figure",
    "sigma_figure",
]
