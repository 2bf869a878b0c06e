"""Data sets, and what is known or learned about their features."""
