"""Checked genes, and the regions that can be learnt from."""
