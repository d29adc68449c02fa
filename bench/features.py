"""Times each feature on inputs of several shapes, and prints a Markdown table. Run it through bench/features."""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
import wave
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from command import Row
from feature_list import AUDIO, IN_MEMORY, SETUP, TEXT, Feature

RATE = 16_000


class Shape(NamedTuple):
    rows: int
    length: int
    """How many of the given rows are joined to make one."""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def write(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def write_pairs(pairs: list[Row], language: str, folder: Path, shape: Shape) -> None:
    """Each ends in two words or characters drawn at random, so that nearly every text is distinct."""
    draw, comma, space = random.Random(0), *(("，", "") if language == "zh" else (", ", " "))
    units = [unit for pair in pairs for unit in (pair["text"].split() if space else pair["text"])]

    def row(number: int) -> Row:
        parts, tail = draw.choices(pairs, k=shape.length), space.join(["", *draw.choices(units, k=2)])
        texts = {key: comma.join(part[key] for part in parts) + tail for key in ("text", "asr_text")}
        return {"id": str(number), **texts, "label": draw.choice("abc")}

    write(folder / "pairs.jsonl", map(row, range(shape.rows)))
    answers = ({"id": str(number), "prediction": draw.choice("abc")} for number in range(shape.rows))
    write(folder / "predictions.jsonl", answers)


def write_recordings(clips: list[bytes], text: str, folder: Path, shape: Shape) -> None:
    """The same sound as separate files, and as segments of one."""

    def create(path: Path) -> wave.Wave_write:
        path.parent.mkdir(exist_ok=True)
        file = wave.open(str(path), "wb")  # noqa: SIM115
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        return file

    draw, segments = random.Random(0), []
    with create(folder / "long/all.wav") as whole:
        for number in range(shape.rows):
            # One sample sets it apart from the others, so that each is stored.
            sound = b"".join(draw.choices(clips, k=shape.length)) + number.to_bytes(2, "little")
            place = {"offset": whole.tell() / RATE, "duration": len(sound) / 2 / RATE}
            segments.append({"audio_filepath": "long/all.wav", "text": text, **place})
            whole.writeframes(sound)
            with create(folder / f"clips/{number}.wav") as file:
                file.writeframes(sound)
    write(folder / "segments.jsonl", segments)
    write(folder / "files.jsonl", ({"audio": f"clips/{number}.wav", "text": text} for number in range(shape.rows)))
    (folder / "deaf.toml").write_text(f'backend = "command"\ncommand = ["echo", {json.dumps(text)}]\n')


def measure(folder: Path, *command: str) -> tuple[Cost, str]:
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        cost = Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)
        output.seek(0)
        if status != 0:
            sys.exit(f"{command} failed:\n{output.read()}")
        return cost, output.read()


def in_python(folder: Path, language: str, code: str) -> Cost:
    """Starting Python and importing the packages is not counted."""
    setup = [f"language = {language!r}", SETUP, IN_MEMORY if "said" in code else "", "from time import perf_counter"]
    timed = ["start = perf_counter()", code, "print(perf_counter() - start)"]
    cost, printed = measure(folder, sys.executable, "-c", "\n".join(setup + timed))
    return cost._replace(seconds=float(printed.split()[-1]))


def print_table(
    arguments: argparse.Namespace, features: list[Feature], shapes: list[Shape], prepare: Callable[[Path, Shape], None]
) -> None:
    """The first shape is the small one, and the second has ten times its rows."""
    features, language = [each for each in features if re.search(arguments.only, each.name)], arguments.language
    ours, pythons, peers = (dict[tuple[Feature, Shape], Cost]() for _ in range(3))
    for shape in shapes:
        with tempfile.TemporaryDirectory() as name:
            prepare(folder := Path(name), shape)
            for feature in features:
                key, words = (feature, shape), feature.command.format(language=language).split()
                if feature.python and (not words or shape in shapes[:2]):
                    pythons[key] = in_python(folder, language, feature.python)
                ours[key] = measure(folder, arguments.mishear, *words)[0] if words else pythons[key]
                if feature.peer:
                    peers[key] = in_python(folder, language, feature.peer)
                print(feature.name, *shape, ours[key], pythons.get(key), peers.get(key), file=sys.stderr)

    small, large = shapes[:2]
    heads = [f"{shape.rows:,} × {shape.length}" for shape in shapes]
    print("", "feature", *heads, "growth", "memory", "in Python", "against the peer", "", sep=" | ")
    print("|---" + "|--:" * (len(shapes) + 4) + "|")
    for feature in features:
        each = {shape: ours[feature, shape].seconds / shape.rows / shape.length for shape in shapes}
        ratios = [ours[key].seconds / peer.seconds for key, peer in peers.items() if key[0] == feature]
        has_both = feature.command and feature.python
        cells = [
            *(f"{ours[feature, shape].seconds:.2f}" for shape in shapes),
            f"{max(each[shape] for shape in shapes[1:]) / each[small]:.1f}",
            f"{max(ours[feature, shape].megabytes for shape in shapes):.0f}",
            f"{pythons[feature, large].seconds / ours[feature, large].seconds:.1f}" if has_both else "",
            f"{min(ratios):.2f} to {max(ratios):.2f}" if ratios else "",
        ]
        print("", feature.name, *cells, "", sep=" | ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mishear", type=os.path.abspath)
    parser.add_argument("pairs", type=Path, help="JSON Lines with text and asr_text")
    parser.add_argument("--language", choices=["zh", "en"], default="zh")
    parser.add_argument("--rows", type=int, default=10_000, help="of the smallest input")
    parser.add_argument("--recordings", type=Path, help="JSON Lines with audio, to time the features that read it")
    parser.add_argument("--only", default="", help="the features whose names match; name those that they need too")
    arguments = parser.parse_args()
    pairs, rows = [json.loads(line) for line in arguments.pairs.read_text().splitlines()], arguments.rows
    shapes = [Shape(rows, 1), Shape(10 * rows, 1), Shape(rows, 10), Shape(rows // 10, 100)]
    print_table(arguments, TEXT, shapes, partial(write_pairs, pairs, arguments.language))
    if arguments.recordings:
        names = [json.loads(line)["audio"] for line in arguments.recordings.read_text().splitlines()[:20]]
        options = f"-v error -ar {RATE} -ac 1 -f s16le -".split()
        clips = [subprocess.check_output(["ffmpeg", "-i", arguments.recordings.parent / n, *options]) for n in names]
        shapes = [Shape(60, 1), Shape(600, 1), Shape(60, 10)]
        print_table(arguments, AUDIO, shapes, partial(write_recordings, clips, pairs[0]["text"]))


if __name__ == "__main__":
    main()
