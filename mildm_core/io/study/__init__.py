"""A study as it comes: a folder with a file for each bag, and labels that lie apart from the data.

Everything here ends as one table with a row for each instance, so a study meets the same rules and
questions as its flattened table would.
"""
