"""Multi-instance learning with discriminative bag mapping."""

__version__ = "1.0.0"
