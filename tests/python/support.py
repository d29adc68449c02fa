"""What the checks that need Python share: the binary, and a small real run."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("MISHEAR", ROOT / "target/debug/mishear")
HOSTILE = ["<script>alert(1)</script>", "=1+1", "../x", "{a}"]


def mishear(folder, *arguments):
    done = subprocess.run([BINARY, *map(str, arguments)], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))


def recorded_run(folder, rows):
    """Runs the rows on the real Whisper, all from one short recording, and returns their export."""
    mishear(folder, "say", "前面是書店", "--out", "clip.wav")
    write_lines(folder / "rows.jsonl", [{**row, "audio": "clip.wav"} for row in rows])
    mishear(folder, "run", "rows.jsonl")
    return [json.loads(line) for line in mishear(folder, "export").splitlines()]
