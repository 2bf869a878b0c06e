"""The automatic method, which tries several views of the bags and blends those that work."""

from mildm_core.learners.auto.model import Auto, AutoRegressor

__all__ = ["Auto", "AutoRegressor"]
