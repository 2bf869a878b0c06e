"""Writing data sets and result tables."""
