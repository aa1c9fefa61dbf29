"""Prediction from end to end: genes, isoforms for given genes, and splice sites."""
