"""The PASIF paper's search, with the features that only it uses."""
