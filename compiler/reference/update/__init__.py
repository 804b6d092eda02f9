"""Applies changes to the store."""
