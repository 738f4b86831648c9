"""Random streams that do not depend on how work is shared out."""

import numpy as np

from chaostat._core.arrays import Ints
from chaostat._core.errors import InputError

type Seed = int | np.random.SeedSequence | np.random.Generator | None


def generator(rng: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"rng must be a whole number from 0 up, a Generator or None, not {rng!r}."
        ) from error


def spawn_seeds(rng: Seed, count: int) -> list[np.random.SeedSequence]:
    """Give each replicate its own seed. The first ones are the same for any `count`."""
    return np.random.SeedSequence(generator(rng).integers(2**32, size=4).tolist()).spawn(count)


def seed_words(rng: Seed, count: int) -> Ints:
    """The same as rows of eight random 32-bit words, for replicates cheaper than a seed object."""
    return generator(rng).integers(2**32, size=(count, 8))
