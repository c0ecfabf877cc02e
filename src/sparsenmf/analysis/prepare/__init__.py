"""The stage from what was given to what is fitted: its samples, steps and batches."""
