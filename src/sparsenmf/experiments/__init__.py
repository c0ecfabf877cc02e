"""Runs, grids, consensus and fronts, on any matrix."""
