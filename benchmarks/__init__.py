"""Timings and accuracy tables. Run one with `python -m benchmarks.NAME`."""
