"""Classifiers of single rows, such as mapped bags."""
