"""Random numbers that depend on what they are for, never on the order of the work."""

import numpy as np


def generator(seed: int, *identity: int) -> np.random.Generator:
    """Return the random generator that belongs to a seed and an identity."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=identity))


def sample_of(count: int, most: int, seed: int) -> np.ndarray:
    """Return the sorted places of all of `count` items, or of a seeded choice of `most`."""
    if count <= most:
        return np.arange(count)
    return np.sort(generator(seed, count).choice(count, most, replace=False))
