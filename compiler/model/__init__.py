"""The model file, its integer encoders and its ranker."""
