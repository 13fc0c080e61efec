"""What a careful user would run instead of misread. Each job returns its seconds of work, which
leave out Python's start-up, reading and, for the networks, tokenising.

A job imports its own library, so that the networks can be timed where only PyTorch is installed.
"""

import html
import os
import re
import shutil
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

CORES = os.cpu_count() or 1
LABELS = ["negative", "neutral", "positive"]
WORD = r"[\w']+|[^\w\s]+"
# The paper's channels: SSMWE, which training may tune, and then SDWE and nine features.
TUNED, FIXED = 100, 209
WIDTHS, FILTERS = (3, 4, 5), 128


@dataclass
class Tweets:
    texts: list[str]
    labels: list[int]

    @staticmethod
    def read(*files: Path) -> "Tweets":
        """From `id<TAB>label<TAB>text` rows."""
        lines = b"".join(file.read_bytes() for file in files).decode().split("\n")
        rows = [line.split("\t") for line in lines if line]
        linked = (re.sub(r"https?://\S+", "http", html.unescape(row[2])) for row in rows)
        texts = [re.sub(r"@\w+", "@user", text.strip('"')) for text in linked]
        return Tweets(texts, [LABELS.index(row[1]) for row in rows])

    def words(self) -> list[list[str]]:
        return [re.findall(WORD, text.lower()) for text in self.texts]

    def numbered(self, least: int = 1) -> tuple[list[list[int]], int]:
        """Each tweet's words that come so often, numbered from 1; and the numbers there are."""
        tweets = self.words()
        counts = Counter(word for words in tweets for word in words)
        common = [word for word, count in counts.most_common() if count >= least]
        numbers = {word: number for number, word in enumerate(common, 1)}
        rows = [[numbers[word] for word in words if word in numbers] for words in tweets]
        return rows, len(numbers) + 1


@contextmanager
def stopwatch(device: str = "cpu") -> Iterator[list[float]]:
    seconds: list[float] = []
    torch.get_device_module(device).synchronize()
    started = time.perf_counter()
    yield seconds
    torch.get_device_module(device).synchronize()
    seconds.append(time.perf_counter() - started)


class Cnn(nn.Module):
    def __init__(self, words: int, is_tuned: bool) -> None:
        super().__init__()
        self.tuned = nn.Embedding(words, TUNED, 0, sparse=True) if is_tuned else None
        self.fixed = nn.Embedding(words, FIXED + TUNED * (not is_tuned), 0).requires_grad_(False)
        self.banks = nn.ModuleList(nn.Conv1d(TUNED + FIXED, FILTERS, width) for width in WIDTHS)
        self.top = nn.Linear(len(WIDTHS) * FILTERS, len(LABELS))

    def forward(self, words: Tensor) -> Tensor:
        rows = self.fixed(words)
        if self.tuned:
            rows = torch.cat([self.tuned(words), rows], 2)
        maxima = torch.cat([bank(rows.mT).amax(2) for bank in self.banks], 1)
        return self.top(functional.dropout(maxima.relu(), 0.4, self.training))


def batches(tweets: Tweets, size: int, device: str) -> tuple[list[tuple[Tensor, Tensor]], int]:
    """Tweets of like length go together, which spares padding."""
    rows, words = tweets.numbered()
    order = sorted(range(len(rows)), key=lambda row: len(rows[row]))

    def batch(members: list[int]) -> tuple[Tensor, Tensor]:
        longest = max(len(rows[members[-1]]), *WIDTHS)
        padded = [rows[row] + [0] * (longest - len(rows[row])) for row in members]
        gold = [tweets.labels[row] for row in members]
        return torch.tensor(padded, device=device), torch.tensor(gold, device=device)

    return [batch(order[at : at + size]) for at in range(0, len(order), size)], words


def cnn_train(tweets: Tweets, is_tuned: bool, device: str) -> float:
    """One epoch, after a few steps to warm up."""
    epoch, words = batches(tweets, 64, device)
    network = Cnn(words, is_tuned).to(device)
    dense = [*network.banks.parameters(), *network.top.parameters()]
    optimisers: list[torch.optim.Optimizer] = [torch.optim.Adam(dense, fused=True)]
    if network.tuned:
        optimisers.append(torch.optim.SparseAdam(list(network.tuned.parameters())))
    for steps in (epoch[:8], epoch):
        with stopwatch(device) as seconds:
            for inputs, gold in steps:
                functional.cross_entropy(network(inputs), gold).backward()
                for optimiser in optimisers:
                    optimiser.step()
                    optimiser.zero_grad()
    return seconds[0]


def cnn_predict(tweets: Tweets, device: str) -> float:
    """The network alone, on its second pass."""
    everything, words = batches(tweets, 256 if device == "cpu" else 4096, device)
    network = Cnn(words, False).to(device).eval()
    for _ in range(2):
        with torch.inference_mode(), stopwatch(device) as seconds:
            for inputs, _gold in everything:
                network(inputs)
    return seconds[0]


def random_classifier(tiny: Path, folder: Path) -> None:
    """Writes a DistilBERT of the real size with random weights, and the `tiny` one's vocabulary."""
    from transformers import DistilBertConfig, DistilBertForSequenceClassification

    shutil.copytree(tiny, folder)
    words = len((tiny / "vocab.txt").read_text(encoding="utf-8").splitlines())
    config = DistilBertConfig(vocab_size=words, id2label=dict(enumerate(LABELS)))
    DistilBertForSequenceClassification(config).save_pretrained(folder)


def svm(tweets: Tweets) -> float:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_union
    from sklearn.svm import LinearSVC

    shared = {"sublinear_tf": True, "min_df": 2}
    features = make_union(
        TfidfVectorizer(token_pattern=WORD, ngram_range=(1, 2), **shared),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), **shared),
    )
    with stopwatch() as seconds:
        matrix = features.fit_transform(tweets.texts)
        LinearSVC(C=0.1, class_weight="balanced").fit(matrix, tweets.labels)
    return seconds[0]


def skipgram(tweets: Tweets, vectors: Path) -> float:
    """Leaves its vectors in word2vec's text format."""
    from gensim.models import Word2Vec

    sentences = tweets.words()
    with stopwatch() as seconds:
        model = Word2Vec(sentences, vector_size=100, sg=1, min_count=3, epochs=5, workers=CORES)
    model.wv.save_word2vec_format(str(vectors))
    return seconds[0]


def ssmwe(tweets: Tweets, epochs: int) -> float:
    """Windows of three words, 512 to a step, with 30 hidden units, as in the default preset."""
    rows, words = tweets.numbered(4)
    edged = [[0, *row, 0] for row in rows]
    windows = torch.tensor([row[at : at + 3] for row in edged for at in range(len(row) - 2)])
    signs = torch.tensor([label - 1.0 for row, label in zip(rows, tweets.labels) for _ in row])
    table = nn.Embedding(words, 100, sparse=True)
    nn.init.uniform_(table.weight, -0.01, 0.01)
    scorer = nn.Sequential(nn.Flatten(2), nn.Linear(300, 30), nn.Hardtanh(), nn.Linear(30, 2))
    optimisers = [
        torch.optim.SparseAdam([table.weight], 0.01),
        torch.optim.Adam(scorer.parameters(), 0.001, fused=True),
    ]
    with stopwatch() as seconds:
        for _ in range(epochs):
            pairs = windows.repeat(2, 1, 1)
            pairs[1, :, 1] = windows[torch.randint(len(windows), (len(windows),)), 1]
            for step in torch.randperm(len(windows)).split(512):
                true, corrupted = scorer(table(pairs[:, step]))
                language, sentiment = (corrupted - true).unbind(1)
                hinges = (1 + language).relu() + (1 + signs[step] * sentiment).relu()
                (hinges.sum() / 2).backward()
                for optimiser in optimisers:
                    optimiser.step()
                    optimiser.zero_grad()
    return seconds[0]
