"""Hand-written C, shipped as `byname._firmware`."""
