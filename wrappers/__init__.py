"""Makes the Galaxy and CWL files and the tool reference from the microtools' declarations.

This package is for development and is not installed. Run `python -m wrappers` in the checkout.
"""
