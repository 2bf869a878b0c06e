"""The methods and classifiers on offer. Listing them does not import scikit-learn."""

from mildm_core.catalog.entries import Entry, Option
from mildm_core.catalog.registry import (
    DEFAULT_CLASSIFIER,
    DEFAULT_METHOD,
    DEFAULT_POOL_METHOD,
    DEFAULT_REGRESSOR,
    PAPER_SIGMA2,
    assembled,
    build,
    check_options,
    classifier,
    classifiers,
    method,
    methods,
    plugin_problems,
)

__all__ = [
    "DEFAULT_CLASSIFIER",
    "DEFAULT_METHOD",
    "DEFAULT_POOL_METHOD",
    "DEFAULT_REGRESSOR",
    "PAPER_SIGMA2",
    "Entry",
    "Option",
    "assembled",
    "build",
    "check_options",
    "classifier",
    "classifiers",
    "method",
    "methods",
    "plugin_problems",
]
