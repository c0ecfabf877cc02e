"""The jobs of a user's data set. This is light to import."""
