"""Evaluation, baselines, confusions, explanations and the cost bound."""
