"""The on-disk cache of each family's systems."""

import os
import pickle
import tempfile
import zlib
from functools import cache
from pathlib import Path

import numpy as np

from studies.corpus.families import FAMILIES
from studies.corpus.search import search_systems

POOL_VERSION = 1
"""Increment it when a change to the search or to a family makes cached pools stale."""
CACHE_DIRECTORY = Path(__file__).resolve().parents[2] / "build" / "corpus"


@cache
def load_pool(seed, family_name):
    """Return the family's systems by role, searching for them if they are not cached."""
    path = CACHE_DIRECTORY / f"pools-v{POOL_VERSION}" / f"{seed}-{family_name}.pickle"
    if not path.exists():
        rng = np.random.default_rng([seed, zlib.crc32(family_name.encode())])
        pool = search_systems(FAMILIES[family_name], rng)
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            pickle.dump(pool, file)
        os.chmod(file.name, 0o644)
        os.replace(file.name, path)
    return pickle.loads(path.read_bytes())
