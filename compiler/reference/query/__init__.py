"""The stages of resolve and complete."""
