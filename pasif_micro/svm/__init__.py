"""Bayer and Davydov's splice site SVM over a multiple alignment."""
