"""The number of components, and the survey of ranks that a user may ask for."""
