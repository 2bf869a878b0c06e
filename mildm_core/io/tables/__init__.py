"""From a file's text and cells to columns."""
