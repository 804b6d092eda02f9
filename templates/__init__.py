"""Jinja templates, shipped as `byname._templates`."""
