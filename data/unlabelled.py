#!/usr/bin/env python3
"""Prints more texts for the starter's teacher to label, as JSON Lines.

    unlabelled.py tweets NLTK_DATA
    unlabelled.py made-up NLTK_DATA TRAINING.jsonl
    unlabelled.py stretches TRAINING.jsonl
    unlabelled.py without HELD_OUT.jsonl < ROWS.jsonl

`tweets` are NLTK's sample, which has the emoji and the politics that Sentiment140 lacks. `made-up`
texts are pieces and splices of the training tweets, and sentences that negate an opinion.
`stretches` are a few words each, half of them with one word swapped, so that rare words are met.
`without` passes on the rows whose text is not held out.
"""

import html
import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

SUBJECTS = ["it", "that", "this one", "the ending", "her speech", "my week", "the new app", "he"]
FRAMES = [
    "{subject} was {word}",
    "{subject} was not {word}",
    "{subject} isn't {word} at all",
    "{subject} is not that {word} actually",
    "{subject} wasn't so {word} after all",
    "not {word}",
    "not {word} at all!",
    "{subject} is really {word}",
    "I thought {subject} would be {word} but it wasn't",
    "{subject} is never {word}",
]


def sample_tweets(nltk_data: Path) -> Iterator[str]:
    for path in sorted((nltk_data / "corpora/twitter_samples").glob("*.json")):
        for line in path.read_text(encoding="utf-8").strip().split("\n"):
            tweet = json.loads(line)
            yield html.unescape(tweet.get("retweeted_status", tweet)["text"])


def opinion_words(nltk_data: Path, tweets: list[list[str]]) -> list[str]:
    """Those that follow a copula in the tweets, once for each time that they do."""
    lists = sorted((nltk_data / "corpora/opinion_lexicon").glob("*-words.txt"))
    known = {word for path in lists for word in path.read_text(encoding="latin-1").split("\n")}
    text = " ".join(word for tweet in tweets for word in tweet).lower()
    found = re.findall(r"\b(?:is|was|so|very|really|pretty|be) (\w+)", text)
    return [word for word in found if word in known]


def long_tweets(training: Path) -> list[list[str]]:
    with training.open(encoding="utf-8", newline="\n") as lines:
        tweets = [json.loads(line)["text"].split() for line in lines]
    return [tweet for tweet in tweets if len(tweet) > 7]


def stretches(training: Path) -> Iterator[str]:
    chance, tweets = random.Random(1), long_tweets(training)
    words = sorted(
        {word for tweet in tweets for word in tweet if word.isalpha() and word.islower()}
    )
    for tweet in tweets * 3:
        length = chance.randint(4, 8)
        start = chance.randint(0, len(tweet) - length)
        stretch = tweet[start : start + length]
        if chance.random() < 0.5:
            stretch[chance.randrange(length)] = chance.choice(words)
        yield " ".join(stretch)


def made_up(nltk_data: Path, training: Path) -> Iterator[str]:
    chance, tweets = random.Random(1), long_tweets(training)
    for tweet in tweets:
        cut = chance.randint(3, len(tweet) - 3)
        yield " ".join(tweet[:cut])
        yield " ".join(tweet[cut:])
    for first in tweets:
        second = chance.choice(tweets)
        start, end = chance.randint(3, len(first) - 3), chance.randint(3, len(second) - 3)
        yield " ".join(first[:start] + second[end:])
    words = opinion_words(nltk_data, tweets)
    for _ in range(6000):
        yield chance.choice(FRAMES).format(
            subject=chance.choice(SUBJECTS), word=chance.choice(words)
        )


def copy_without(held_out: Path) -> None:
    def letters(line: str) -> str:
        return re.sub(r"https?://\S+|\W", "", json.loads(line)["text"].lower())

    with held_out.open(encoding="utf-8", newline="\n") as lines:
        closed = set(map(letters, lines))
    sys.stdout.writelines(line for line in sys.stdin if letters(line) not in closed)


def main() -> None:
    match sys.argv[1:]:
        case ["tweets", nltk_data]:
            texts = sample_tweets(Path(nltk_data))
        case ["made-up", nltk_data, training]:
            texts = made_up(Path(nltk_data), Path(training))
        case ["stretches", training]:
            texts = stretches(Path(training))
        case ["without", held_out]:
            return copy_without(Path(held_out))
        case _:
            sys.exit(__doc__)
    for text in dict.fromkeys(texts):
        print(json.dumps({"text": text}))


if __name__ == "__main__":
    main()
