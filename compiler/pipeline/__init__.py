"""The build: catalog files to output directory."""
