"""Turns the ranked candidates into a status."""
