"""The ways into the analysis from Python."""
