"""Learns crates/text/src/lang/zh/polyphones/weights.txt, which chooses among a character's readings.

    scripts/python numpy scipy -- scripts/polyphones/train.py CPP [--folds 5]

CPP is the folder `data` of kakaobrain/g2pm. Only dev.sent and dev.lb are read. The features come from the library
itself, so training and reading cannot differ. The model is a softmax over a character's readings.
"""

import argparse
import json
import re
import shlex
import subprocess
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy import optimize, sparse

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
HEADER = """\
# Written by scripts/polyphones/train.py. Each line has a group, then feature=weight in hundredths.
# Learnt from the dev file of the CPP set (Kyubyong Park and Seanie Lee, kakaobrain/g2pm, Apache-2.0), and from the
# model-labelled files beside that script.
"""

# The standard deviation of the prior on a weight. Features that are seen often, or mean much, may weigh more.
SPREAD = {"shared": 4.0, "bias": 4.0, "bias in a word": 2.0, "cue": 2.0, "context": 0.7}
# The labels dwell on the rarer readings. These are by far the commonest in real text, so they get a head start.
# So do the cues, which are written for the exceptions to them.
COMMONEST = (
    "了le5 着zhe5 都dou1 还hai2 好hao3 没mei2 少shao3 相xiang1 中zhong1 种zhong3 将jiang1 难nan2 只zhi3 更geng4 "
    "曾ceng2 间jian1 分fen1 行xing2 当dang1 传chuan2 转zhuan3 省sheng3 几ji3 任ren4 与yu3 看kan4 给gei3 "
    "和han4 啦la5 吧ba5 藉jie4"
).split()
HEAD_START = 1.0
# Smaller weights are left out of the table.
SMALLEST = 0.02


@dataclass
class Example:
    source: str
    text: str
    character: str
    nth: int
    right: set[str]
    # Each reading's features, as (group, name).
    readings: dict[str, list[tuple[str, str]]] = field(default_factory=dict)


def rows(name):
    lines = (HERE / name).read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if line and not line.startswith("#")]


def read_cpp(folder):
    lines, labels = ((folder / name).read_text(encoding="utf-8").splitlines() for name in ("dev.sent", "dev.lb"))
    for line, label in zip(lines, labels, strict=True):
        before, character, after = line.split("▁")
        # The model tells 和 as "and" by Taiwan's reading, which the mainland's labels do not show.
        right = {"he2", "han4"} if character + label == "和he2" else {label.replace("u:", "v")}
        yield Example("CPP", before + character + after, character, before.count(character), right)
    for character, label, *places in rows("cpp-dev-labels.txt"):
        for line, _, nth in (place.partition(".") for place in places):
            text = lines[int(line) - 1].replace("▁", "")
            yield Example("CPP, model-labelled", text, character, int(nth or 1) - 1, {label})


def read_sentences():
    for character, label, *sentences in rows("sentences.txt"):
        for sentence in sentences:
            found = re.findall(rf"(\[?){character}", sentence)
            if not found:
                raise SystemExit(f"sentences.txt: {sentence} has no {character}")
            for nth in [nth for nth, bracket in enumerate(found) if bracket or not any(found)]:
                yield Example("sentences", re.sub(r"[][]", "", sentence), character, nth, set(label.split("|")))


def read_labels(cpp):
    """A later label of the same character replaces an earlier one."""
    return list({(each.text, each.character, each.nth): each for each in (*read_cpp(cpp), *read_sentences())}.values())


def add_features(examples, command):
    """Returns the examples that have something to teach."""
    asked = list(dict.fromkeys((each.character, each.text) for each in examples))
    lines = "".join(f"{character}\t{text}\n" for character, text in asked)
    printed = subprocess.run(command, input=lines.encode(), stdout=subprocess.PIPE, check=True, cwd=ROOT).stdout
    answers = dict(zip(asked, printed.splitlines(), strict=True))
    for each in examples:
        occurrences = json.loads(answers[each.character, each.text])
        # A number that is spelt out can add an occurrence.
        if len(occurrences) == each.text.count(each.character):
            for reading, groups in occurrences[each.nth].items():
                each.readings[reading] = [(group, name) for group, names in groups for name in names]
        # CPP seldom writes a neutral tone, so its 衣服 is no reason to lose the dictionary's.
        for reading, features in each.readings.items():
            if ("all", "dictionary") in features and reading in {f"{right[:-1]}5" for right in each.right}:
                each.right = {reading}
    return [each for each in examples if each.right & each.readings.keys()]


def spread(group, name):
    if group == "all":
        return SPREAD["shared"]
    if name == "any":
        return SPREAD["bias in a word" if "(" in group else "bias"]
    return SPREAD["cue" if name.startswith("cue") else "context"]


class Table:
    """A row for each reading of each example, and a column for each feature."""

    def __init__(self, examples):
        self.columns = {}
        candidates = [features for each in examples for features in each.readings.values()]
        indices = [self.columns.setdefault(feature, len(self.columns)) for row in candidates for feature in row]
        ends = np.cumsum([0, *map(len, candidates)])
        self.matrix = sparse.csr_matrix((np.ones(len(indices)), indices, ends))
        self.sizes = np.array([len(each.readings) for each in examples])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.is_right = np.array([reading in each.right for each in examples for reading in each.readings])

    def fit(self, counts):
        """The weights that are likeliest for the examples where `counts` is true."""
        spreads = np.array([spread(*feature) for feature in self.columns])

        def loss(scaled):
            scores = self.matrix @ (scaled * spreads)
            odds = np.exp(scores - np.maximum.reduceat(scores, self.starts).repeat(self.sizes))
            total, right = (np.add.reduceat(each, self.starts) for each in (odds, odds * self.is_right))
            excess = odds / total.repeat(self.sizes) - odds * self.is_right / right.repeat(self.sizes)
            gradient = spreads * (self.matrix.T @ (excess * counts.repeat(self.sizes))) + scaled
            return np.log(total / right)[counts].sum() + scaled @ scaled / 2, gradient

        found = optimize.minimize(loss, np.zeros(len(spreads)), jac=True, method="L-BFGS-B", options={"ftol": 1e-5})
        weights = found.x * spreads
        weights[[self.columns[group, "any"] for group in COMMONEST] + [self.columns["all", "cue"]]] += HEAD_START
        return np.where(abs(weights) < SMALLEST, 0, np.rint(weights * 100))

    def choices(self, weights):
        return np.array([scores.argmax() for scores in np.split(self.matrix @ weights, self.starts[1:])])


def cross_validate(examples, table, folds):
    fold = np.array([zlib.crc32(each.text.encode()) % folds for each in examples])
    chosen = np.choose(fold, [table.choices(table.fit(fold != held_out)) for held_out in range(folds)])
    right = Counter()
    for each, index in zip(examples, chosen, strict=True):
        reading = list(each.readings)[index]
        right[each.source] += reading in each.right
        if reading not in each.right:
            print(each.source, each.character, each.nth + 1, reading, "|".join(each.right), each.text, sep="\t")
    for source, count in Counter(each.source for each in examples).items():
        print(f"{source}: {right[source]} of {count} right ({right[source] / count:.2%})")


def write(table, weights):
    groups = defaultdict(list)
    for (group, name), weight in sorted(zip(table.columns, weights, strict=True)):
        if weight:
            groups[group].append(f"{name}={weight:.0f}")
    lines = "".join(f"{group} {' '.join(cells)}\n" for group, cells in groups.items())
    (ROOT / "crates/text/src/lang/zh/polyphones/weights.txt").write_text(HEADER + lines, encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cpp", type=Path)
    parser.add_argument("--folds", type=int, help="cross-validate and list the errors; write nothing")
    parser.add_argument("--features", type=shlex.split, default="cargo run --quiet --example polyphone_features")
    args = parser.parse_args()
    labelled = read_labels(args.cpp)
    examples = add_features(labelled, args.features)
    print(f"{len(examples)} of {len(labelled)} labels are among the readings that there is a choice of")
    table = Table(examples)
    if args.folds:
        cross_validate(examples, table, args.folds)
    else:
        write(table, table.fit(np.ones(len(examples), bool)))


if __name__ == "__main__":
    main()
