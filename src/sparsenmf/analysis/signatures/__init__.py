"""Signatures: assignment to samples, and naming by a reference."""
