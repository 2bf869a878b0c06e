"""Reading and writing data files."""

from mildm_core.io.reading import READ_SUFFIXES, read
from mildm_core.io.request import ChoiceNeeded

__all__ = ["READ_SUFFIXES", "ChoiceNeeded", "read"]
