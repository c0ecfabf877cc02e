"""Preparing a matrix: cleaning, selection, checks on the values, and batch correction."""
