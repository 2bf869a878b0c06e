"""The distance kernel, and what folds share of its work."""
