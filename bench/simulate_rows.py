"""Times `simulate` on corpora of two sizes. Run it through bench/simulate."""

import json
import random
import sys
import tempfile
from pathlib import Path

from scoring import measure

LENGTH = 25


def write(source: Path, path: Path, count: int) -> None:
    """Each row is the pairs' texts, drawn at random and joined by commas until it is long enough."""
    texts, draw = [json.loads(line)["text"] for line in source.read_text().splitlines()], random.Random(0)
    with path.open("w") as file:
        for number in range(count):
            text = draw.choice(texts)
            while len(text) < LENGTH:
                text += "，" + draw.choice(texts)
            file.write(json.dumps({"id": str(number), "text": text[:LENGTH]}, ensure_ascii=False) + "\n")


def simulate(mishear: Path, pairs: Path, count: int) -> tuple[float, float, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        corpus, db = Path(folder, "rows.jsonl"), f"--db={folder}/a.db"
        write(pairs, corpus, count)
        measure(mishear, "score", pairs, "--name=real", db)
        return measure(mishear, "simulate", corpus, "--like=real", db)


def main(mishear: Path, pairs: Path) -> None:
    results = {count: simulate(mishear, pairs, count) for count in (1, 100_000, 1_000_000)}
    for count, (seconds, megabytes, _) in results.items():
        ratio = seconds / results[100_000][0]
        print(f"{count:>9,} rows: {seconds:5.1f} s, {ratio:4.1f} times as long as 100,000, in {megabytes:.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
