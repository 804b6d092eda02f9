"""One directory for each target, shipped as `byname._targets`."""
