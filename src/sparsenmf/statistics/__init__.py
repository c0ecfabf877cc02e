"""The answer at one rank: its factors, its saved model, and what the components mean."""
