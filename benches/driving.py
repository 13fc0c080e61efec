"""Runs misread as a user would: as a command, or as the app in a pseudo-terminal."""

import fcntl
import gzip
import os
import pty
import random
import re
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
Argument = str | Path


def run(*command: Argument) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, check=False, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))}\n{done.stderr}")
    return done


def build(*features: str) -> Path:
    manifest = PROJECT / "Cargo.toml"
    run("cargo", "build", "--release", "--manifest-path", manifest, "-F", ",".join(features))
    return PROJECT / "target/release/misread"


def sentiment140(data: Path) -> bytes:
    """As `id<TAB>label<TAB>text` rows."""
    files = sorted((data / "sentiment140").glob("train-text-*.gz"))
    rows = b"".join(gzip.decompress(file.read_bytes()) for file in files)
    return re.sub(rb"(?m)^4\t", b"1\tpositive\t", re.sub(rb"(?m)^0\t", b"1\tnegative\t", rows))


def splice(data: Path, count: int, file: Path) -> None:
    """Writes so many tweets, each with the start of one real tweet and the end of another."""
    real = (data / "semeval/twitter-2016test-A.tsv").read_bytes() + sentiment140(data)
    rows = [row.split("\t") for row in real.decode().replace('"', "").split("\n") if row]
    tweets = [(row[1], row[2].split()) for row in rows]
    draw = random.Random(1).choice
    with file.open("w", encoding="utf-8") as output:
        output.write("id\tlabel\ttext\n")
        for number in range(count):
            (label, first), (_, second) = draw(tweets), draw(tweets)
            text = " ".join(first[: len(first) // 2 + 1] + second[len(second) // 2 :])
            output.write(f"{number}\t{label}\t{text}\n")


class Terminal:
    def __init__(self, *command: Argument) -> None:
        import pyte

        self.screen = pyte.Screen(120, 36)
        self.stream = pyte.ByteStream(self.screen)
        self.line, far_end = pty.openpty()
        fcntl.ioctl(far_end, termios.TIOCSWINSZ, struct.pack("4H", 36, 120, 0, 0))
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command, stdin=far_end, stdout=far_end, stderr=far_end, start_new_session=True
        )
        os.close(far_end)

    def read(self, patience: float) -> float | None:
        """Takes in what is drawn next, and says when it came."""
        if not select.select([self.line], [], [], patience)[0]:
            return None
        came = time.perf_counter()
        self.stream.feed(os.read(self.line, 1 << 16))
        return came

    def shows(self, pattern: str) -> bool:
        return bool(re.search(pattern, "\n".join(self.screen.display)))

    def wait_for(self, pattern: str) -> float:
        """Seconds from the start until the screen shows it."""
        came: float | None = time.perf_counter()
        while came and not self.shows(pattern):
            came = self.read(300)
        if not came:
            raise SystemExit(
                "\n".join([f"the screen never showed {pattern}", *self.screen.display])
            )
        return came - self.started

    def press(self, key: str) -> float:
        """Seconds until the next frame."""
        while self.read(0.02):
            pass
        pressed = time.perf_counter()
        os.write(self.line, key.encode())
        return (self.read(60) or time.perf_counter()) - pressed

    def settle(self) -> None:
        while self.read(0.5):
            pass

    def cpu_ticks(self) -> int:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        return int(fields[13]) + int(fields[14])

    def peak_memory(self) -> int:
        """In MB."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) // 1000

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()
        os.close(self.line)
