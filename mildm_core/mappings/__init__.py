"""Mappings from bags to vectors, as scikit-learn transformers."""
