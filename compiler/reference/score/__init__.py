"""Scores one entry against a mention."""
