"""Carrier patterns."""
