"""The number of components: fit too many, and merge those that other samples do not confirm."""
