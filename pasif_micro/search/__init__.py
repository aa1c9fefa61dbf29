"""The search over gene structures: the splice graph, and hill-climbing."""
