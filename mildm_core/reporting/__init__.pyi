from . import figures as figures
from . import tables as tables
from .writing import MODEL_REPORT_SUFFIXES as MODEL_REPORT_SUFFIXES
from .writing import REPORT_SUFFIXES as REPORT_SUFFIXES
from .writing import write_model_report as write_model_report
from .writing import write_predictions_report as write_predictions_report
from .writing import write_report as write_report
