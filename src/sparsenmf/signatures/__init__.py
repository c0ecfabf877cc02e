"""Signatures: mutation channels, assignment to samples, and naming by a reference."""
