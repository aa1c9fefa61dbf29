"""The PASIF paper's training data: EST loci, decoys and their features."""
