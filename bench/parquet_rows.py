"""Times each step on Parquet files of two sizes. Run it through bench/parquet."""

import multiprocessing
import random
import sys
import tempfile
from pathlib import Path

from scoring import measure

SIZES = (100_000, 1_000_000)


def write(path: Path, count: int) -> None:
    """Distinct texts of 20 characters, each with one error, beside a nested column with nulls."""
    import pyarrow.parquet

    draw = random.Random(0)
    texts = ["".join(draw.choices("我你他在前後左右邊是銀行書店公園車站學校往走到了", k=20)) for _ in range(count)]
    columns = {
        "id": range(count),
        "text": texts,
        "asr_text": ["嗯" + text[1:] for text in texts],
        "more": [{"votes": [row, None]} if row % 3 else None for row in range(count)],
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), path, row_group_size=100_000)


def steps(mishear: Path, count: int) -> dict[str, tuple[float, float, bytes]]:
    with tempfile.TemporaryDirectory() as folder:
        corpus, db = Path(folder, "a.parquet"), f"--db={folder}/a.db"
        # In a process of its own, since a child's peak memory starts at its parent's.
        writer = multiprocessing.Process(target=write, args=(corpus, count))
        writer.start()
        writer.join()
        return {
            "plan and store": measure(mishear, "run", corpus, "--name=planned", "--limit=0", db),
            "score": measure(mishear, "score", corpus, db),
            "write back": measure(mishear, "export", "a", "--replace", f"--out={folder}/b.parquet", db),
        }


def main(mishear: Path) -> None:
    small, large = (steps(mishear, count) for count in SIZES)
    for name, (seconds, megabytes, _) in large.items():
        ratio = seconds / small[name][0]
        print(f"{name:<16}{seconds:5.1f} s, {ratio:4.1f} times as long as {SIZES[0]:,} rows, in {megabytes:.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
