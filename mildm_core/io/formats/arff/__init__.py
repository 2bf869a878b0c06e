"""ARFF, relational or flat."""
