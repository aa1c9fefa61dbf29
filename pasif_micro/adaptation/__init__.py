"""Fit a general model to one genome, from its DNA alone and without gradients."""
