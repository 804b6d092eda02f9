"""Retrieves and ranks candidates."""
