"""Writes the graph and the image as C and as a TFLite model."""
