"""The records of stored changes."""
