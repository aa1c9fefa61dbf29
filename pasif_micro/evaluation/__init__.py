"""Accuracy against a reference, and the report."""
