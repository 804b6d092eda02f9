"""The image and its changes as one catalog."""
