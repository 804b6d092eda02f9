"""Exports an encoder as a TFLite flatbuffer."""
