"""Training genes: culling, trusted regions, reading frames, decoys and folds."""
