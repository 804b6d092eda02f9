"""The catalog image: what `catalog.bin` holds, how it is made and how it is read."""
