"""The Python reference. Each module has a counterpart of the same name in the C runtime."""
