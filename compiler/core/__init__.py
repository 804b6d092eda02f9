"""Errors, limits, options and the public types. It imports no NumPy."""
