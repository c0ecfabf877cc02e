"""The runs on a data set's surveyed samples, and the survey of ranks that a user may ask for."""
