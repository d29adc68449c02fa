"""Times `score` then `audit` against a jiwer script that only counts errors. Run it through bench/scoring."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

JIWER = """
import json, sys, jiwer
rows = [json.loads(line) for line in open(sys.argv[1])]
result = jiwer.process_characters([row["text"] for row in rows], [row["asr_text"] for row in rows])
print(result.substitutions + result.deletions + result.insertions)
"""


def write_pairs(source: Path, path: Path, count: int) -> None:
    """Real pairs, each with two characters added to both sides so that nearly every text is distinct."""
    pairs = [json.loads(line) for line in source.read_text().splitlines()]
    characters = [character for pair in pairs for character in pair["text"]]
    draw = random.Random(0)
    with path.open("w") as file:
        for number in range(count):
            pair, tail = draw.choice(pairs), "".join(draw.choices(characters, k=2))
            row = {"id": str(number), "text": pair["text"] + tail, "asr_text": pair["asr_text"] + tail}
            file.write(json.dumps(row, ensure_ascii=False) + "\n")


def measure(*command: str | Path) -> tuple[float, float, bytes]:
    """Seconds, peak megabytes and output."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            sys.exit(f"{command} failed")
        output.seek(0)
        return seconds, usage.ru_maxrss * 1024 / 1e6, output.read()


def ours(mishear: Path, pairs: Path) -> tuple[float, float, int]:
    """Seconds, peak megabytes and `strict` errors."""
    with tempfile.TemporaryDirectory() as folder:
        score = measure(mishear, "score", pairs, "--db", f"{folder}/a.db")
        audit = measure(mishear, "audit", "--json", "--db", f"{folder}/a.db")
    print(f"  score {score[0]:.2f} s, {score[1]:.0f} MB; audit {audit[0]:.2f} s, {audit[1]:.0f} MB", flush=True)
    return score[0] + audit[0], max(score[1], audit[1]), json.loads(audit[2])["norms"]["strict"]["errors"]


def main(mishear: Path, source: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        pairs = Path(folder, "pairs.jsonl")
        write_pairs(source, pairs, 100_000)
        rounds = [(ours(mishear, pairs), measure(sys.executable, "-c", JIWER, pairs)) for _ in range(7)]
        if any(our[2] != int(their[2]) for our, their in rounds):
            sys.exit("the error counts differ")
        small, jiwer = (statistics.median(each[side][0] for each in rounds) for side in (0, 1))
        print(f"100,000 pairs: {small:.2f} s, {small / jiwer:.2f} times jiwer's {jiwer:.2f} s")
        write_pairs(source, pairs, 1_000_000)
        large, megabytes, _ = ours(mishear, pairs)
        print(f"1,000,000 pairs: {large / small:.1f} times as long as 100,000, in {megabytes:.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
