"""What the studies of the verdict share: their two halves, their processes and their tables."""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor

from chaostat.analysis.cleaning import CORRECTIONS

HALVES = ("development", "held-out")


def chosen_half():
    parser = argparse.ArgumentParser()
    parser.add_argument("half", nargs="?", choices=HALVES, default="held-out")
    return parser.parse_args().half


def each(task, cases):
    """Short analyses are mostly Python's work, so they are shared among processes."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with ProcessPoolExecutor() as pool:
        return list(pool.map(task, cases, chunksize=4))


def share_set_aside(analysis):
    lost = (each.stop - each.start for each in analysis.set_aside if each.kind not in CORRECTIONS)
    return sum(lost) / analysis.length


def table(*header):
    print("\n| " + " | ".join(header) + " |\n|---|" + "--:|" * (len(header) - 1))


def line(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
