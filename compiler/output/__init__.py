"""The output directory: publishing, opening and saved changes."""
