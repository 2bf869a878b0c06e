"""The four steps, and their parts."""
