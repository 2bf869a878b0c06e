"""The import view, in which the user answers questions and changes how data is read."""
