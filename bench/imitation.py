"""Cross-validates `simulate` and random homophones on real pairs. Run it through bench/imitation.

Recall is counted here, by another aligner than mishear's. CER and severity are from `mishear compare`.
"""

import json
import random
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from command import Mishear, Row
from opencc import OpenCC
from pypinyin import lazy_pinyin
from rapidfuzz.distance import Levenshtein

FOLDS = 5
DRAWS = 20
MOST_LEARNT = 1000
SIMPLIFY = OpenCC("t2s")
DIGITS = str.maketrans("0123456789", "零一二三四五六七八九")


def substitutions(text: str, heard: str) -> set[tuple[int, str]]:
    said, heard = ("".join(filter(str.isalnum, SIMPLIFY.convert(each).translate(DIGITS))) for each in (text, heard))
    return {(edit.src_pos, heard[edit.dest_pos]) for edit in Levenshtein.editops(said, heard) if edit.tag == "replace"}


def simulated(mishear: Mishear, unseen: list[Row]) -> list[list[str]]:
    corpus = mishear.write("unseen", [{"text": row["text"]} for row in unseen])
    mishear("simulate", corpus, "--like=learnt", f"--repeats={DRAWS}", "--update")
    heard = [json.loads(line)["asr_text"] for line in mishear("export", "unseen").splitlines()]
    return [heard[start : start + DRAWS] for start in range(0, len(heard), DRAWS)]


def random_homophones(mishear: Mishear, unseen: list[Row]) -> list[list[str]]:
    """At the learnt CER, a character becomes any of Big5's 5,401 common ones that has its syllable."""
    rate, draw, alike = (
        json.loads(mishear("audit", "learnt", "--json"))["corpus_cer"],
        random.Random(0),
        defaultdict(list),
    )
    for code in range(0xA440, 0xC67F):
        if len(character := code.to_bytes(2, "big").decode("big5", "replace")) == 1 and character.isalpha():
            alike[lazy_pinyin(character)[0]].append(character)

    def hear(character: str) -> str:
        if draw.random() >= rate:
            return character
        others = [other for other in alike[lazy_pinyin(character.translate(DIGITS))[0]] if other != character]
        return draw.choice(others or [character])

    return [["".join(map(hear, row["text"])) for _ in range(DRAWS)] for row in unseen]


def cross_validate(mishear: Mishear, pairs: list[Row]) -> None:
    texts = sorted({row["text"] for row in pairs})
    random.Random(0).shuffle(texts)
    fold_of = {text: number % FOLDS for number, text in enumerate(texts)}
    pairs.sort(key=lambda row: fold_of[row["text"]])
    draws: dict[str, list[list[str]]] = defaultdict(list)
    for fold in range(FOLDS):
        mishear.score("learnt", [row for row in pairs if fold_of[row["text"]] != fold][:MOST_LEARNT])
        for method in (simulated, random_homophones):
            draws[method.__name__] += method(mishear, [row for row in pairs if fold_of[row["text"]] == fold])

    def solved(run: str) -> str:
        """COR's exact solver, where the pairs are its questions."""
        if "target_direction" not in pairs[0]:
            return ""
        return f"; exact solver {json.loads(mishear('cor', 'solve', run, '--json'))['asr_accuracy']:.1%}"

    mishear.score("real", pairs)
    real = [substitutions(row["text"], row["asr_text"]) for row in pairs]
    cer = json.loads(mishear("audit", "real", "--json"))["corpus_cer"]
    print(f"real: {len(pairs)} pairs; CER {cer:.4f}; {sum(map(len, real))} substitutions{solved('real')}")
    for name, each in draws.items():
        both = list(zip(pairs, each, strict=True))
        mishear.score(name, [row | {"asr_text": heard} for row, transcripts in both for heard in transcripts])
        compared = json.loads(mishear("compare", "real", name, "--unpaired", "--json"))
        made = [set().union(*(substitutions(row["text"], heard) for heard in transcripts)) for row, transcripts in both]
        recall = sum(len(own & drawn) for own, drawn in zip(real, made, strict=True)) / sum(map(len, real))
        likeness = compared["likeness"]
        print(
            f"{name}: CER {compared['second']['corpus_cer']:.4f} ({likeness['corpus_cer_ratio'] - 1:+.1%}); "
            f"severity distance {likeness['severity_distance']:.3f}; cause distance {likeness['cause_distance']:.3f}; "
            f"recall {recall:.1%}{solved(name)}"
        )


def halves(mishear: Mishear, pairs: list[Row]) -> None:
    """In cross-validation the folds' chance differences cancel. Between two halves they do not."""
    distances: dict[str, list[float]] = {"unseen": [], "learnt": []}
    for seed in range(FOLDS * 2):
        shuffled, middle = random.Random(seed).sample(pairs, len(pairs)), len(pairs) // 2
        mishear.score("learnt", shuffled[:middle])
        mishear.score("other", shuffled[middle:])
        simulated(mishear, shuffled[middle:])
        for name, found in distances.items():
            likeness = json.loads(mishear("compare", "other", name, "--unpaired", "--json"))["likeness"]
            found.append(likeness["severity_distance"])
    drawn, real = map(statistics.mean, distances.values())
    print(f"severity distance from one half: simulated from the other {drawn:.3f}; the other itself {real:.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        rows = [json.loads(line) for line in Path(sys.argv[2]).read_text().splitlines()]
        for measure in (cross_validate, halves):
            measure(Mishear(Path(sys.argv[1]), Path(temporary)), rows)
