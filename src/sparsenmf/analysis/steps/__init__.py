"""The steps that make a matrix ready to fit, and that a model repeats on new samples."""
