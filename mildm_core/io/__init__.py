"""Reading and writing data files. docs/data-formats.md describes the formats.

A reader turns a file into columns (`table`). `roles` settles which is the bag, the label and so
on, and `assembly` builds the data set. Heavy libraries load only when a file needs them.
"""

from mildm_core.io.formats.registry import READ_SUFFIXES
from mildm_core.io.gathering import gather
from mildm_core.io.previewing import ROLES, Preview, Role, preview
from mildm_core.io.questions import Answer, ChoiceNeeded, Question
from mildm_core.io.reading import read
from mildm_core.io.study.sheets import SHEET_SUFFIXES
from mildm_core.io.writing.datasets import WRITE_SUFFIXES, write
from mildm_core.io.writing.result_tables import TABLE_SUFFIXES, tsv_text, write_sheets, write_table

__all__ = [
    "READ_SUFFIXES",
    "ROLES",
    "SHEET_SUFFIXES",
    "TABLE_SUFFIXES",
    "WRITE_SUFFIXES",
    "Answer",
    "ChoiceNeeded",
    "Preview",
    "Question",
    "Role",
    "gather",
    "preview",
    "read",
    "tsv_text",
    "write",
    "write_sheets",
    "write_table",
]
