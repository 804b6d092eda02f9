"""Example catalogs, shipped as `byname._examples`."""
