#!/usr/bin/env python3
"""Times misread and its peers on the same tweets, in turn, and prints the ratios.

    pip install torch transformers scikit-learn gensim visidata pyte
    side_by_side.py DATA [--rounds N] [--jobs JOB,...] [--device cuda] [--offline]

DATA holds semeval/, sentiment140/ and lexicons/. Run it on an idle Linux machine. The transformer
job downloads a classifier of 268 MB. With --device cuda it first checks that the GPU and the CPU
agree, and then times the networks on the GPU. --offline does the same on either device, with only
PyTorch and transformers installed and nothing downloaded: its transformers have random weights.
"""

import argparse
import json
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import peers
from driving import PROJECT, Argument, Terminal, build, run, sentiment140, splice

CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TINY = PROJECT / "tests/fixtures/transformers"
Seconds = tuple[float, float]


class Bench:
    """Each job gives our seconds and the peer's."""

    def __init__(
        self, program: Path, data: Path, folder: Path, device: str, is_offline: bool
    ) -> None:
        self.program, self.data, self.folder, self.device = program, data, folder, device
        self.is_offline = is_offline
        self.runs = 0
        semeval = sorted((data / "semeval").glob("*-A.tsv"))
        training = [file for file in semeval if re.search("train|dev", file.name)]
        self.distant, self.unseen = folder / "distant.tsv", folder / "unseen.tsv"
        self.distant.write_bytes(sentiment140(data))
        test = (data / "semeval/twitter-2016test-A.tsv").read_bytes()
        self.unseen.write_bytes(test + self.distant.read_bytes())
        self.training = peers.Tweets.read(*training)
        self.misread("import", *training, "--name", "training", "--role", "train")
        self.misread("import", self.distant, data / "semeval/twitter-2014test-A.tsv")
        self.classifier = CLASSIFIER
        if is_offline:
            self.classifier = str(folder / "classifier")
            peers.random_classifier(TINY / "distilbert", Path(self.classifier))
        else:
            self.misread("resource", "add", data / "lexicons")
        self.small = folder / "small.jsonl"
        self.misread("export", "2014test", "-o", self.small)

    def misread(self, *arguments: Argument, device: str = "") -> str:
        common = ["--workspace", str(self.folder / "workspace"), "--device", device or self.device]
        return run(self.program, *common, *arguments).stdout

    def timed(self, *arguments: Argument) -> float:
        started = time.perf_counter()
        self.misread(*arguments)
        return time.perf_counter() - started

    def fresh(self) -> str:
        """A name or a seed that no earlier run has left anything for."""
        self.runs += 1
        return str(self.runs)

    def train(self, *settings: str, device: str = "") -> Any:
        command = ["train", "--name", self.fresh(), "--json", *settings]
        return json.loads(self.misread(*command, device=device))

    def cnn_train(self, is_tuned: bool = False) -> Seconds:
        rate = f"supervised.embedding_rate={0.001 * is_tuned}"
        ours = self.train("--preset", "benchmark", "--epochs", "1", "--set", rate)
        theirs = peers.cnn_train(self.training, is_tuned, self.device)
        return len(self.training.texts) / ours["examples_per_second"], theirs

    def cnn_predict(self) -> Seconds:
        ours = self.timed("predict", self.unseen)
        return ours, peers.cnn_predict(peers.Tweets.read(self.unseen), self.device)

    def svm(self) -> Seconds:
        ours = self.timed("train", "--name", self.fresh(), "--preset", "nrc")
        return ours, peers.svm(self.training)

    def skipgram(self) -> Seconds:
        from gensim.models import KeyedVectors
        from gensim.test.utils import datapath

        settings = ["--seed", self.fresh(), "--set", "embeddings.min_count=3", "--json"]
        ours = self.timed("embed", "learn", "skipgram", *settings)
        files = [self.folder / f"{self.fresh()}.txt" for _ in range(2)]
        theirs = peers.skipgram(peers.Tweets.read(self.distant), files[1])
        name = json.loads(self.misread("embed", "learn", "skipgram", *settings))["name"]
        self.misread("embed", "export", name, files[0])
        quality = [
            KeyedVectors.load_word2vec_format(file).evaluate_word_pairs(datapath(pairs))[1][0]
            for pairs in ("wordsim353.tsv", "simlex999.txt")
            for file in files
        ]
        print("  WordSim-353 {:.2f} and {:.2f}; SimLex-999 {:.2f} and {:.2f}".format(*quality))
        return ours, theirs

    def ssmwe(self) -> Seconds:
        ours = self.timed("embed", "learn", "ssmwe", "--seed", self.fresh())
        return ours, peers.ssmwe(peers.Tweets.read(self.distant), 3)

    def add_classifier(self, source: Argument) -> str:
        name = self.fresh()
        self.misread("model", "add", source, "--name", name)
        return name

    def transformer(self) -> Seconds:
        ours = self.timed("predict", self.small, "--model", self.add_classifier(self.classifier))
        script = [
            sys.executable,
            str(PROJECT / "benches/transformer.py"),
            "predict",
            self.classifier,
        ]
        report = run(*script, self.small, "--float32", "--device", self.device).stderr
        return ours, json.loads(report.splitlines()[-1])["seconds"]

    def search(self) -> Seconds:
        """From start-up on a file that is new, until the one row with a phrase is found."""
        import visidata

        file = self.folder / "million.tsv"
        if not file.exists():
            splice(self.data, 1_000_000, file)
            with file.open("a", encoding="utf-8") as rows:
                rows.write("last\tneutral\tthe marmalade lighthouse of Ulm\n")
        os.sync()
        app = Terminal(self.program, "--workspace", self.folder / self.fresh(), file)
        app.wait_for("1,000,001")
        app.press('/"marmalade lighthouse"\r')
        ours = app.wait_for("of Ulm")
        app.close()
        with peers.stopwatch() as seconds:
            sheet = visidata.vd.openSource(str(file))
            visidata.vd.sync(sheet.reload())
            columns = [sheet.column("text")]
            found = list(visidata.vd.searchRegex(sheet, regex="marmalade light", columns=columns))
        assert len(found) == 1
        return ours, seconds[0]

    def check_devices(self) -> None:
        """A model that either device has trained predicts the same on both, and scores alike."""
        tiny = sorted(folder for folder in TINY.iterdir() if (folder / "config.json").exists())
        models = ["starter", *map(self.add_classifier, tiny if self.is_offline else [CLASSIFIER])]
        for preset in ("benchmark", "default", "minilm"):
            settings = ["--preset", preset, "--epochs", "1"]
            if preset == "minilm":
                base = ["--set", f"transformer.base={TINY / 'bert'}"]
                settings += base if self.is_offline else ["--download"]
            runs = [self.train(*settings, device=device) for device in ("cpu", self.device)]
            scores = [own["dev_score"] for own in runs]
            print(f"{preset} scores {scores[0]:.3f} from the CPU, and {scores[1]:.3f}")
            assert abs(scores[0] - scores[1]) < 0.03
            models += [own["name"] for own in runs]
        for model in models:
            outputs = (
                self.misread("predict", self.small, "--model", model, device=device)
                for device in ("cpu", self.device)
            )
            both = [
                [p for row in output.splitlines() for p in json.loads(row)["probs"].values()]
                for output in outputs
            ]
            gap = max(abs(a - b) for a, b in zip(*both, strict=True))
            print(f"model {model}: probabilities differ by at most {gap:.6f}")
            assert gap < 0.001


NETWORKS: dict[str, Callable[[Bench], Seconds]] = {
    "cnn-train": Bench.cnn_train,
    "cnn-tune": lambda bench: bench.cnn_train(is_tuned=True),
    "cnn-predict": Bench.cnn_predict,
    "transformer": Bench.transformer,
}
JOBS = NETWORKS | {
    job.__name__: job for job in (Bench.svm, Bench.skipgram, Bench.ssmwe, Bench.search)
}


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--jobs", type=lambda names: names.split(","))
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--offline", action="store_true")
    parser.add_argument("--program", type=Path, help="a misread that is already built")
    options = parser.parse_args()
    has_gpu = options.device == "cuda"
    program = options.program or build(*["cuda"] * has_gpu)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(program, options.data, Path(folder), options.device, options.offline)
        is_device_check = has_gpu or options.offline
        if is_device_check:
            bench.check_devices()
        print(f"{'job':12} {'misread':>9} {'peer':>9} {'ratio':>6}")
        for job in options.jobs or (NETWORKS if is_device_check else JOBS):
            rounds = [JOBS[job](bench) for _ in range(options.rounds)]
            ours, theirs = (median(times) for times in zip(*rounds, strict=True))
            print(f"{job:12} {ours:7.2f} s {theirs:7.2f} s {theirs / ours:6.1f}", flush=True)


if __name__ == "__main__":
    main()
