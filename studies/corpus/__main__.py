"""Build the pools of systems for a seed and print their sizes: `python -m studies.corpus SEED`."""

import argparse
import time

from studies.corpus.families import FAMILIES
from studies.corpus.pools import load_pool
from studies.corpus.search import ROLES


def main():
    parser = argparse.ArgumentParser(prog="python -m studies.corpus", description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("--split", choices=("all", "training", "held-out"), default="all")
    arguments = parser.parse_args()
    print(f"| family | split | {' | '.join(ROLES)} | CPU seconds |\n|---|---|{'--:|' * 5}")
    for family in FAMILIES.values():
        split = "held-out" if family.is_held_out else "training"
        if family.system_count and arguments.split in ("all", split):
            start = time.process_time()
            pool = load_pool(arguments.seed, family.name)
            counts = " | ".join(str(len(pool[role])) for role in ROLES)
            duration = time.process_time() - start
            print(f"| {family.name} | {split} | {counts} | {duration:.1f} |", flush=True)


if __name__ == "__main__":
    main()
