from . import figures as figures
from . import tables as tables
from .writing import REPORT_SUFFIXES as REPORT_SUFFIXES
from .writing import write_report as write_report
