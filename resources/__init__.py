"""The icon, example data and help, read with importlib.resources."""
