"""Prints the share of CPP's test file that `mishear say --pinyin --accent cn` reads as it is labelled.

Tune with `train.py --folds` instead. This prints no errors, so that the test file shapes nothing.
"""

import argparse
import subprocess
from pathlib import Path


def lines(path):
    return path.read_text(encoding="utf-8").splitlines()


def is_right(sentence, label, said):
    before, character, _ = sentence.split("▁")
    readings = [token for token in said.split() if token.startswith(f"{character}/")]
    return readings[before.count(character) :][:1] == [f"{character}/{label.replace('u:', 'v')}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpp", type=Path, help="the folder `data` of kakaobrain/g2pm")
    parser.add_argument("--leave-out", type=Path, help="a table with sentences to skip in its first column")
    parser.add_argument("--mishear", default="mishear")
    args = parser.parse_args()
    skipped = {line.split("\t")[0] for line in lines(args.leave_out)} if args.leave_out else set()
    rows = zip(lines(args.cpp / "test.sent"), lines(args.cpp / "test.lb"), strict=True)
    rows = [(sentence, label) for sentence, label in rows if sentence not in skipped]
    texts = "".join(f"{sentence.replace('▁', '')}\n" for sentence, _ in rows)
    command = [args.mishear, "say", "--pinyin", "--accent", "cn"]
    printed = subprocess.run(command, input=texts, capture_output=True, encoding="utf-8", check=True).stdout
    right = sum(is_right(*row, said) for row, said in zip(rows, printed.splitlines(), strict=True))
    print(f"{right} of {len(rows)} right ({right / len(rows):.2%})")


if __name__ == "__main__":
    main()
