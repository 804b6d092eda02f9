"""Target definitions; compiling, linking and measuring firmware."""
