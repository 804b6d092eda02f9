"""Finds a mention in a sentence."""
