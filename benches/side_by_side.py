#!/usr/bin/env python3
"""Times misread and its peers on the same tweets, in turn, and prints the ratios.

    side_by_side.py DATA PEERS [--rounds N] [--jobs JOB,...]

DATA holds semeval/, sentiment140/ and lexicons/. PEERS is a Python script that takes a job
(cnn-train, cnn-predict, svm or skipgram) and files of `id<TAB>label<TAB>text` rows, and prints its
speed. Run it on an idle machine, with torch, transformers, scikit-learn and gensim installed. The
transformer job downloads a classifier of 268 MB.
"""

import argparse
import gzip
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

PROJECT = Path(__file__).resolve().parent.parent
CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
# As the peer cuts words.
WORD = r"[\w']+|[^\w\s]+"
Argument = str | Path
Seconds = tuple[float, float]


def run(*command: Argument) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8")


def count_rows(*files: Path) -> int:
    return sum(file.read_bytes().count(b"\n") for file in files)


class Bench:
    """Each job gives our seconds and the peer's, which leave out Python's start-up and reading."""

    def __init__(self, data: Path, peers: Path, folder: Path) -> None:
        self.peers, self.folder, self.runs = peers, folder, 0
        semeval = sorted((data / "semeval").glob("*-A.tsv"))
        self.training = [file for file in semeval if re.search("train|dev", file.name)]
        self.large, self.small = (data / f"semeval/twitter-{y}test-A.tsv" for y in (2016, 2014))
        self.distant = folder / "distant.tsv"
        files = sorted((data / "sentiment140").glob("train-text-*.gz"))
        rows = b"".join(gzip.decompress(file.read_bytes()) for file in files)
        rows = re.sub(rb"(?m)^0\t", b"1\tnegative\t", rows)
        self.distant.write_bytes(re.sub(rb"(?m)^4\t", b"1\tpositive\t", rows))
        self.misread("import", *self.training, "--name", "training", "--role", "train")
        self.misread("import", self.distant)
        self.misread("resource", "add", data / "lexicons")

    def misread(self, *arguments: Argument) -> str:
        program = PROJECT / "target/release/misread"
        return run(program, "--workspace", self.folder / "workspace", *arguments).stdout

    def timed(self, *arguments: Argument) -> float:
        started = time.perf_counter()
        self.misread(*arguments)
        return time.perf_counter() - started

    def peer(self, job: str, *files: Path) -> dict[str, float]:
        return json.loads(run(sys.executable, self.peers, job, *files).stdout)

    def fresh(self) -> str:
        """A name or a seed that no earlier run has left anything for."""
        self.runs += 1
        return str(self.runs)

    def cnn_train(self) -> Seconds:
        settings = ["--preset", "benchmark", "--epochs", "1", "--json"]
        ours = json.loads(self.misread("train", "--name", self.fresh(), *settings))
        rows, theirs = count_rows(*self.training), self.peer("cnn-train", *self.training)
        return rows / ours["examples_per_second"], rows / theirs["per_second"]

    def cnn_predict(self) -> Seconds:
        both = self.folder / "both.tsv"
        both.write_bytes(self.large.read_bytes() + self.distant.read_bytes())
        ours = self.timed("predict", both)
        return ours, count_rows(both) / self.peer("cnn-predict", both)["per_second"]

    def svm(self) -> Seconds:
        ours = self.timed("train", "--name", self.fresh(), "--preset", "nrc")
        return ours, self.peer("svm", *self.training)["seconds"]

    def skipgram(self) -> Seconds:
        settings = ["--seed", self.fresh(), "--set", "embeddings.min_count=3"]
        ours = self.timed("embed", "learn", "skipgram", *settings)
        rows = self.distant.read_text(encoding="utf-8").split("\n")
        words = sum(len(re.findall(WORD, row.split("\t", 2)[-1])) for row in rows)
        return ours, 5 * words / self.peer("skipgram", self.distant)["words_per_second"]

    def transformer(self) -> Seconds:
        name, tweets = self.fresh(), self.folder / "tweets.jsonl"
        self.misread("model", "add", CLASSIFIER, "--name", name)
        self.misread("import", self.small)
        self.misread("export", "2014test", "-o", tweets)
        ours = self.timed("predict", tweets, "--model", name)
        script = PROJECT / "benches/transformer.py"
        report = run(sys.executable, script, "predict", CLASSIFIER, tweets, "--float32").stderr
        return ours, json.loads(report.splitlines()[-1])["seconds"]


JOBS: dict[str, Callable[[Bench], Seconds]] = {
    "cnn-train": Bench.cnn_train,
    "cnn-predict": Bench.cnn_predict,
    "svm": Bench.svm,
    "skipgram": Bench.skipgram,
    "transformer": Bench.transformer,
}


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("peers", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--jobs", default=",".join(JOBS))
    options = parser.parse_args()
    run("cargo", "build", "--release", "--manifest-path", PROJECT / "Cargo.toml")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.data, options.peers, Path(folder))
        print(f"{'job':12} {'misread':>9} {'peer':>9} {'ratio':>6}")
        for job in options.jobs.split(","):
            rounds = [JOBS[job](bench) for _ in range(options.rounds)]
            ours, theirs = (median(times) for times in zip(*rounds, strict=True))
            print(f"{job:12} {ours:7.1f} s {theirs:7.1f} s {theirs / ours:6.1f}", flush=True)


if __name__ == "__main__":
    main()
