"""Times `mishear.cer` against jiwer on 100,000 pairs. Run it through bench/cer."""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import jiwer
from scoring import write_pairs

import mishear

Scorer = Callable[[list[str], list[str]], float]


def measure(scorer: Scorer, lines: list[str]) -> tuple[float, float]:
    """Seconds and the rate. The strings are new each time, so that none has its UTF-8 cached."""
    rows = [json.loads(line) for line in lines]
    references, hypotheses = [row["text"] for row in rows], [row["asr_text"] for row in rows]
    start = time.perf_counter()
    rate = scorer(references, hypotheses)
    return time.perf_counter() - start, rate


def main(source: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_pairs(source, Path(folder, "pairs.jsonl"), 100_000)
        lines = Path(folder, "pairs.jsonl").read_text().splitlines()
    scorers: dict[str, Scorer] = {
        "jiwer": jiwer.cer,
        "strict": lambda references, hypotheses: mishear.cer(references, hypotheses, norm="strict"),
        "standard": mishear.cer,
    }
    rounds = [{name: measure(scorer, lines) for name, scorer in scorers.items()} for _ in range(5)]
    if any(each["strict"][1] != each["jiwer"][1] for each in rounds):
        sys.exit("the rates differ")
    seconds = {name: statistics.median(each[name][0] for each in rounds) for name in scorers}
    for name, taken in seconds.items():
        print(f"{name:<9} {taken:.3f} s, {seconds['jiwer'] / taken:4.1f} times as fast, CER {rounds[0][name][1]:.6f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
