"""A matrix that comes in many files, or is too large to hold: stored in shards of samples."""
