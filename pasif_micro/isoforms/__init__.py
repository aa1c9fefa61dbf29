"""A gene's other isoforms: their graph, features and ranker, and which to report."""
