#!/usr/bin/env python3
"""Prints what the starter's teacher knows of each word alone, in word2vec's text format.

    word_vectors.py TEACHER VECTORS

The words are those of VECTORS, and then the commonest that RoBERTa has a piece for. A vector is the
principal components of an early layer, which holds a word's meaning, and of the last, which holds
its sentiment.
"""

import sys
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

WORDS = 34_000
EARLY_LAYER = 3
MEANING, SENTIMENT = 80, 16
MASKS = {"<user>": "@user", "<link>": "http", "<number>": "12"}


def components(rows: torch.Tensor, count: int) -> torch.Tensor:
    rows = rows - rows.mean(0)
    variances, directions = torch.linalg.eigh(rows.T @ rows)
    # Half whitened, so that no few directions drown the rest.
    reduced = rows @ directions[:, -count:] / variances[-count:] ** 0.25
    return reduced / reduced.std()


def main(teacher: str, known: str) -> None:
    tokenizer = AutoTokenizer.from_pretrained(teacher)
    model = AutoModelForSequenceClassification.from_pretrained(teacher, dtype=torch.bfloat16)
    lines = Path(known).read_text(encoding="utf-8").split("\n")[1:-1]
    pieces = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
    whole = [piece[1:].lower() for piece in pieces if piece[0] == "Ġ"]
    whole = [word for word in whole if word.isascii() and word.isalpha()]
    words = list(dict.fromkeys([line.split(" ")[0] for line in lines] + whole))[:WORDS]
    forms = [MASKS.get(word, word.replace("_", " ")) for word in words]
    # Our words are in lower case, and a name is one piece only with its capital.
    lower = tokenizer([" " + form for form in forms])["input_ids"]
    upper = tokenizer([" " + form.title() for form in forms])["input_ids"]
    ids = [min(both, key=len) for both in zip(lower, upper, strict=True)]
    early, last = (torch.zeros(len(words), model.config.hidden_size) for _ in range(2))
    for length in set(map(len, ids)):
        for rows in torch.tensor([at for at, own in enumerate(ids) if len(own) == length]).split(
            512
        ):
            with torch.no_grad():
                batch = torch.tensor([ids[row] for row in rows])
                layers = model(batch, output_hidden_states=True).hidden_states
            early[rows] = layers[EARLY_LAYER][:, 1:-1].float().mean(1)
            last[rows] = layers[-1][:, 0].float()
    vectors = torch.cat([components(early, MEANING), components(last, SENTIMENT)], 1)
    print(*vectors.shape)
    for word, vector in zip(words, vectors.tolist(), strict=True):
        print(word, *(f"{value:.3f}" for value in vector))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
