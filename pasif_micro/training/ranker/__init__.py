"""Fit the ranker and its thresholds."""
