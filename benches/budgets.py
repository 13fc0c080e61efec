#!/usr/bin/env python3
"""Times every command and every key on datasets of several sizes.

    pip install pyte
    budgets.py DATA [--sizes N,...] [--only commands|app]

DATA holds semeval/ and sentiment140/, from whose tweets the datasets are spliced. It needs Linux.
"""

import argparse
import os
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from driving import Argument, Terminal, build, run, splice

# Each finds what those before it have kept.
COMMANDS = [
    "eval tweets",
    "eval tweets --query wrong",
    "causes tweets",
    "slices tweets",
    "calibration tweets",
    "health tweets",
    "word good",
    "report tweets -o report.html",
    "label tweets 7 neutral",
    "agreement tweets",
    "export tweets -o tweets.jsonl",
    "export tweets --format original -o corrected.tsv",
    "suspects tweets",
]
DOWN, TAB, ENTER, ESCAPE = "j", "\t", "\r", "\x1b"
KEYS = [
    *(DOWN * 30 + "Gg" + "l" * 8 + "123u"),
    *[ENTER, "y", ESCAPE, ESCAPE, "e", *"not ", ESCAPE, "w", *DOWN * 10, "w"],
    *["/", *"happy day", ESCAPE, "s", *"conf", ENTER, "?", ESCAPE, ":", *"theme", ESCAPE],
    *[TAB, *"jl%v", TAB, *"jjlll", TAB, DOWN, TAB, DOWN, TAB, *DOWN * 5, TAB],
]


def measure(*command: Argument) -> str:
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    while process.stdout and process.stdout.read(1 << 20):
        pass
    _, status, usage = os.wait4(process.pid, 0)
    figures = f"{time.perf_counter() - started:8.2f} s {usage.ru_maxrss // 1000:5} MB"
    return figures + " (refused)" * bool(status)


def press_all(app: Terminal, rounds: int) -> str:
    waits = sorted((app.press(key), key) for _ in range(rounds) for key in KEYS)
    median, high = (1000 * waits[int(share * len(waits))][0] for share in (0.5, 0.99))
    worst = ", ".join(f"{key!r} {1000 * wait:.0f}" for wait, key in waits[-3:])
    return f"median {median:.1f} ms, 99th percentile {high:.1f} ms; slowest {worst}"


def time_app(program: Path) -> None:
    app = Terminal(program)
    print(f"  first frame {1000 * app.wait_for('misread'):.0f} ms", end=", ")
    print(f"tweets {1000 * app.wait_for(' conf '):.0f} ms", end=", ")
    print(f"scores {1000 * app.wait_for('F1-PN'):.0f} ms")
    app.settle()
    ticks = app.cpu_ticks()
    time.sleep(3)
    print(f"  open in {app.peak_memory()} MB; {app.cpu_ticks() - ticks} ticks in 3 idle seconds")
    print("  keys:", press_all(app, 2))
    for key in ("t", DOWN, DOWN):
        app.press(key)
    app.wait_for("It will learn")
    app.press(ENTER)
    app.wait_for("training|loss")
    print("  keys during training:", press_all(app, 2), end="; ")
    print(f"at most {app.peak_memory()} MB")
    app.close()


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", default="600,20000,1600000")
    parser.add_argument("--only", choices=["commands", "app"])
    parser.add_argument("--program", type=Path, help="a misread that is already built")
    options = parser.parse_args()
    program, data = (options.program or build()).resolve(), options.data.resolve()
    for size in map(int, options.sizes.split(",")):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            # In a process of its own, or each command would inherit its peak memory.
            with ProcessPoolExecutor(1) as other:
                other.submit(splice, data, size, Path(folder, "tweets.tsv")).result()
            Path("one.txt").write_text("not bad at all\n")
            print(f"{size:,} tweets")
            print(f"  {'predict, one line':48}", measure(program, "predict", "one.txt"))
            print(f"  {'import':48}", measure(program, "import", "tweets.tsv", "--role", "test"))
            run(program, "import", data / "semeval/twitter-2013train-A.tsv")
            for command in COMMANDS[: 3 if options.only == "app" else None]:
                print(f"  {command:48}", measure(program, *command.split()), flush=True)
            if options.only != "commands":
                time_app(program)


if __name__ == "__main__":
    main()
