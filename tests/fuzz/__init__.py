"""Fuzzes the C runtime, and measures its coverage. See docs/safety.md."""
