"""Catalog entries, and the readers of their files."""
