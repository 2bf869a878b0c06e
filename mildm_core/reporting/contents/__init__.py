"""What each report says. Each format renders the same document."""

from mildm_core.reporting.contents.cautions import UNFINISHED
from mildm_core.reporting.contents.experiment import report_of

__all__ = ["UNFINISHED", "report_of"]
