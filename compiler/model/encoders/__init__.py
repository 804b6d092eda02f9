"""The encoder architectures as integer networks, and their layers."""
