"""Groups of samples: their positions, the graph, the levels and the evidence."""
