"""The solution at one rank, the saved model, and the scores of new samples."""
