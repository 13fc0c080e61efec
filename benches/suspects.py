#!/usr/bin/env python3
"""Flips 5% of a file's labels at random, and sees how soon `misread suspects` and a peer find them.

    suspects.py MISREAD FILE [--peer COMMAND] [--seeds N]

FILE holds `id<TAB>label<TAB>text` rows. COMMAND takes `suspects` and such a file, and prints its
`seconds` and its `ranking` as JSON.
"""

import argparse
import json
import random
import shlex
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import mean

Result = tuple[float, float]


def average_precision(ranking: list[int], flipped: set[int]) -> float:
    places = [place for place, row in enumerate(ranking, 1) if row in flipped]
    return mean(found / place for found, place in enumerate(places, 1))


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


def trial(options: argparse.Namespace, seed: int, folder: Path) -> dict[str, Result]:
    lines = options.file.read_text(encoding="utf-8").strip("\n").split("\n")
    rows = [line.split("\t")[1:3] for line in lines]
    labels, chance = sorted({label for label, _ in rows}), random.Random(seed)
    flipped = set(chance.sample(range(len(rows)), len(rows) // 20))
    for row in sorted(flipped):
        rows[row][0] = chance.choice([label for label in labels if label != rows[row][0]])
    noisy = folder / "noisy.tsv"
    table = "".join(f"{row}\t{label}\t{text}\n" for row, (label, text) in enumerate(rows))
    noisy.write_text(table, encoding="utf-8")
    misread = (options.misread, "--workspace", folder / "workspace")
    started = time.perf_counter()
    output(*misread, "import", noisy)
    ranked = output(*misread, "suspects", "noisy", "--json").strip("\n").split("\n")
    seconds = time.perf_counter() - started
    ranking = [int(json.loads(line)["id"]) for line in ranked]
    results = {"misread": (average_precision(ranking, flipped), seconds)}
    if options.peer:
        theirs = json.loads(output(*shlex.split(options.peer), "suspects", noisy))
        results["peer"] = (average_precision(theirs["ranking"], flipped), theirs["seconds"])
    return results


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("misread")
    parser.add_argument("file", type=Path)
    parser.add_argument("--peer")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    trials = []
    for seed in range(options.seeds):
        with tempfile.TemporaryDirectory() as folder:
            trials.append(trial(options, seed, Path(folder)))
    for name in trials[0]:
        precision, seconds = (mean(each[name][part] for each in trials) for part in (0, 1))
        print(f"{name:8} average precision {precision:.3f} in {seconds:.2f} s")


if __name__ == "__main__":
    main()
