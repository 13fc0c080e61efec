#!/usr/bin/env python3
"""A transformer in PyTorch: the peer of misread's own, and the starter's teacher.

    pip install torch transformers
    transformer.py train MODEL TWEETS FOLDER [--epochs N] [--rate R]
    transformer.py predict MODEL TWEETS [--float32] [--device cuda]

TWEETS is JSON Lines, as `misread export` writes it. `train` saves a Hugging Face folder, and
`predict` prints JSON Lines that `misread model add` reads. Both report their speed on standard
error, leaving out start-up and loading.
"""

import argparse
import json
import random
import re
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

Row = dict[str, Any]
TRAINING_BATCH = 32
TOKENS_PER_BATCH = 2048


def read(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="\n") as lines:
        return [json.loads(line) for line in lines]


def encode(tokenizer: Any, rows: list[Row], masks: bool) -> list[list[int]]:
    texts = [row["text"] for row in rows]
    if masks:
        texts = [re.sub(r"@\w+", "@user", re.sub(r"https?://\S+", "http", text)) for text in texts]
    return tokenizer(texts, truncation=True, max_length=512)["input_ids"]


def logits(model: Any, ids: list[list[int]]) -> torch.Tensor:
    rows = [torch.tensor(row) for row in ids]
    pad = torch.nn.utils.rnn.pad_sequence
    mask = pad([torch.ones_like(row) for row in rows], True)
    inputs = pad(rows, True, model.config.pad_token_id)
    return model(inputs.to(model.device), mask.to(model.device)).logits.float().cpu()


def report(tweets: int, started: float) -> None:
    seconds = time.perf_counter() - started
    print(json.dumps({"seconds": seconds, "per_second": tweets / seconds}), file=sys.stderr)


def train(options: argparse.Namespace) -> None:
    random.seed(1)
    torch.manual_seed(1)
    rows = [row for row in read(options.tweets) if row["label"]]
    counts = Counter(row["label"] for row in rows)
    labels = sorted(counts)
    gold = torch.tensor([labels.index(row["label"]) for row in rows])
    weights = torch.tensor([len(rows) / len(labels) / counts[label] for label in labels])
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    model = AutoModelForSequenceClassification.from_pretrained(
        options.model, id2label=dict(enumerate(labels))
    )
    model.config.masks_mentions_and_links = True
    model.get_input_embeddings().requires_grad_(False)
    ids = encode(tokenizer, rows, masks=True)
    batches: list[list[int]] = []
    for _ in range(options.epochs):
        order = sorted(range(len(rows)), key=lambda row: len(ids[row]) + 4 * random.random())
        epoch = [order[at : at + TRAINING_BATCH] for at in range(0, len(rows), TRAINING_BATCH)]
        batches += random.sample(epoch, len(epoch))
    learned = [weight for weight in model.parameters() if weight.requires_grad]
    adam = torch.optim.AdamW(learned, options.rate, fused=True)
    model.train()
    started = time.perf_counter()
    for step, batch in enumerate(batches):
        done = (step + 0.5) / len(batches)
        adam.param_groups[0]["lr"] = options.rate * min(done / 0.1, (1 - done) / 0.9)
        with torch.autocast("cpu", torch.bfloat16):
            scores = logits(model, [ids[row] for row in batch])
        torch.nn.functional.cross_entropy(scores, gold[batch], weights).backward()
        torch.nn.utils.clip_grad_norm_(learned, 1.0)
        adam.step()
        adam.zero_grad()
    report(len(rows) * options.epochs, started)
    model.save_pretrained(options.folder)
    tokenizer.save_pretrained(options.folder)


def predict(options: argparse.Namespace) -> None:
    rows = read(options.tweets)
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    precision = torch.float32 if options.float32 else torch.bfloat16
    model = AutoModelForSequenceClassification.from_pretrained(options.model, dtype=precision)
    model.to(options.device)
    labels = [model.config.id2label[label] for label in range(model.config.num_labels)]
    started = time.perf_counter()
    ids = encode(tokenizer, rows, getattr(model.config, "masks_mentions_and_links", False))
    waiting = sorted(range(len(rows)), key=lambda row: len(ids[row]))
    chances = torch.zeros(len(rows), len(labels))
    with torch.no_grad():
        while waiting:
            size = max(1, TOKENS_PER_BATCH // len(ids[waiting[-1]]))
            batch = waiting[-size:]
            del waiting[-size:]
            chances[batch] = logits(model, [ids[row] for row in batch]).softmax(1)
    report(len(rows), started)
    for row, own in zip(rows, chances.tolist(), strict=True):
        key = {"key": row["key"]} if "key" in row else {}
        print(json.dumps(key | {"probs": dict(zip(labels, own, strict=True))}))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("job", choices=["train", "predict"])
    parser.add_argument("model")
    parser.add_argument("tweets", type=Path)
    parser.add_argument("folder", nargs="?")
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--rate", type=float, default=3e-5)
    parser.add_argument("--float32", action="store_true", help="exact, where bfloat16 is faster")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    if options.job == "train" and not options.folder:
        parser.error("train needs a FOLDER")
    {"train": train, "predict": predict}[options.job](options)


if __name__ == "__main__":
    main()
