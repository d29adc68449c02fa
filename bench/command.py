"""Runs the mishear command in a folder of its own."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

Row = dict[str, Any]


class Mishear:
    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary, self.folder = binary.resolve(), folder

    def __call__(self, *arguments: str, stdin: str = "") -> str:
        done = subprocess.run(
            [self.binary, *arguments], cwd=self.folder, input=stdin, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            sys.exit(done.stderr)
        return done.stdout

    def write(self, name: str, rows: list[Row]) -> str:
        (self.folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return f"{name}.jsonl"

    def score(self, name: str, rows: list[Row], *options: str) -> None:
        self("score", self.write(name, [row | {"id": number} for number, row in enumerate(rows)]), "--update", *options)
