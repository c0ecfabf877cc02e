"""How many components: fit too many, and merge those that other samples do not give again."""
