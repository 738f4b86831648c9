"""Simulated recordings, labelled from their equations, that train and test the classifier.

`python -m studies.corpus SEED` searches for the systems of a seed and caches them in
`build/corpus/`; `draw_recording` otherwise does so on a family's first use.
"""

from studies.corpus.families import FAMILIES, Family
from studies.corpus.recordings import LabelledRecording, draw_recording

__all__ = ["FAMILIES", "Family", "LabelledRecording", "draw_recording"]
