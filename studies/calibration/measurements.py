"""The findings and exponent inputs of corpus recordings, cached so that a refit takes seconds."""

import os
import pickle
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from chaostat.analysis.cleaning import cleaned
from chaostat.classification.statistics.collection import compute_findings
from chaostat.measures.lyapunov.combination import ExponentInputs, collect_inputs
from chaostat.measures.lyapunov.exponent import find_local_estimate
from chaostat.models.state_space.segment_model import fit_model
from chaostat.profile.profile import Profile
from chaostat.recording.recording import as_recording
from studies.corpus import FAMILIES, LabelledRecording, draw_recording
from studies.corpus.pools import load_pool

CACHE_DIRECTORY = Path(__file__).parents[2] / "build" / "corpus" / "measurements"
CHUNK_SIZE = 100


@dataclass(frozen=True)
class Measurement:
    recording: LabelledRecording
    """Without its values."""
    findings: dict[str, float]
    exponent_inputs: ExponentInputs | None
    """Only of chaotic recordings."""


def measure_recording(labelled):
    values = labelled.values
    recording = as_recording(values, nan_policy="omit", multichannel=values.ndim > 1)
    # The corpus has no artifacts, so all that cleaning does to it is to bridge short gaps.
    if np.isnan(values).any():
        recording = cleaned(recording, 1).recording
    profile = Profile(recording, workers=1)
    model, inputs = fit_model(profile), None
    if model and labelled.label == "chaotic":
        inputs = collect_inputs(profile, model, find_local_estimate(profile))
    return Measurement(
        replace(labelled, values=None), dict(compute_findings(profile, model)), inputs
    )


def _load_chunk(seed, design, start):
    path = CACHE_DIRECTORY / f"{seed}-{design or 'mixed'}-{start}.pickle"
    if not path.exists():
        indices = range(start, start + CHUNK_SIZE)
        chunk = [measure_recording(draw_recording(seed, index, design=design)) for index in indices]
        temporary_path = path.with_suffix(".partial")
        temporary_path.write_bytes(pickle.dumps(chunk))
        temporary_path.replace(path)
    return pickle.loads(path.read_bytes())


def load_measurements(seed, design, count):
    """Return the first `count` training recordings of corpus `seed`, measuring any not cached."""
    CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for family in FAMILIES.values():  # Each process would otherwise repeat the search.
        if family.system_count and not family.is_held_out:
            load_pool(seed, family.name)
    with ProcessPoolExecutor() as pool:
        chunks = pool.map(partial(_load_chunk, seed, design), range(0, count, CHUNK_SIZE))
        return [measurement for chunk in chunks for measurement in chunk]
