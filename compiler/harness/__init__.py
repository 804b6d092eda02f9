"""The serial harness: one protocol for a host process, an emulator and a board."""
