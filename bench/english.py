"""Measures English against its peers. Run it through bench/english."""

import json
import random
import sqlite3
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from functools import cache
from pathlib import Path

import jiwer
from command import Mishear, Row
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from whisper_normalizer.english import EnglishTextNormalizer

DRAWS = 20
NORMALISE = EnglishTextNormalizer()


def rows_of(lines: str) -> list[Row]:
    return [json.loads(line) for line in lines.splitlines()]


def parity(mishear: Mishear, recordings: Path, *models: str) -> None:
    """Both hear the same samples: those that mishear decoded and stored."""
    import openai_whisper

    for name in models:
        mishear("run", str(recordings), "--language=en", f"--name={name.partition('/')[2]}", f"--model={name}")
        with closing(sqlite3.connect(mishear.folder / "mishear.db")) as connection:
            takes = connection.execute("SELECT audio, asr_text FROM pairs WHERE run = ?", [name.partition("/")[2]])
            model, same, count = openai_whisper.load(name), 0, 0
            for audio, ours in takes:
                theirs = openai_whisper.transcribe(model, mishear.folder / "mishear.db.audio" / audio, language="en")
                same, count = same + (ours == theirs["text"].strip()), count + 1
                if ours != theirs["text"].strip():
                    print(f"  ours:   {ours}\n  theirs: {theirs['text'].strip()}")
        print(f"{name}: {same} of {count} the same; WER {json.loads(mishear('audit', '--json'))['corpus_cer']:.4f}")


def scoring(mishear: Mishear, path: Path) -> None:
    pairs, start = rows_of(path.read_text()), time.perf_counter()
    counts = []
    for pair in pairs:
        found = jiwer.process_words(NORMALISE(pair["text"]), NORMALISE(pair["asr_text"]))
        counts.append((found.substitutions + found.deletions + found.insertions, len(found.references[0])))
    middle = time.perf_counter()
    mishear("score", str(path), "--language=en", "--id-column=none")
    ratio = (middle - start) / (time.perf_counter() - middle)
    takes = zip(rows_of(mishear("export")), counts, strict=True)
    other = [(take["text"], take["asr_text"], own) for take, own in takes if (take["errors"], take["ref_chars"]) != own]
    print(*other[:10], f"{len(pairs) - len(other)} of {len(pairs)} the same; {ratio:.1f} times as fast", sep="\n")


def substitutions(text: str, heard: str) -> set[tuple[int, str]]:
    words = NORMALISE(heard).split()
    edits = Levenshtein.editops(NORMALISE(text).split(), words)
    return {(edit.src_pos, words[edit.dest_pos]) for edit in edits if edit.tag == "replace"}


def words_of(rows: list[Row], *keys: str) -> set[str]:
    return {word for row in rows for key in keys for word in row[key].lower().split() if word.isalpha()}


def common_words() -> set[str]:
    """Those that GPT-2 has a token for, since it keeps the commonest whole."""
    from whisper.tokenizer import get_encoding

    tokens = get_encoding("gpt2").token_byte_values()
    return {token[1:].decode() for token in tokens if token[:1] == b" " and token[1:].isalpha() and token.islower()}


def similar_words(mishear: Mishear, vocabulary: set[str], unseen: list[Row], rate: float) -> list[list[str]]:
    """At the learnt WER, a word becomes any of the ten words of the vocabulary that sound most like it."""
    known, draw = sorted(vocabulary), random.Random(0)
    words = sorted({*known, *words_of(unseen, "text")})
    said = mishear("say", "--language=en", "--phonemes", stdin="\n".join(words)).splitlines()
    sounds = {
        word: line.partition("/")[2].translate(str.maketrans("", "", "ˈˌ"))
        for word, line in zip(words, said, strict=True)
    }

    @cache
    def alike(word: str) -> list[str]:
        others = {other: sounds[other] for other in known if other != word}
        return [
            found[2] for found in process.extract(sounds.get(word, word), others, scorer=Levenshtein.distance, limit=10)
        ]

    def hear(text: str) -> str:
        return " ".join(draw.choice(alike(word)) if draw.random() < rate else word for word in text.lower().split())

    return [[hear(row["text"]) for _ in range(DRAWS)] for row in unseen]


def imitation(mishear: Mishear, path: Path) -> None:
    by_text = defaultdict(list)
    for row in rows_of(path.read_text()):
        by_text[row["text"]].append({"text": row["text"], "asr_text": row["asr_text"]})
    texts = random.Random(0).sample(sorted(by_text), len(by_text))
    learnt, other = ([row for text in texts[half::2] for row in by_text[text]] for half in range(2))
    unseen = [{"text": text} for text in texts[1::2]]

    def wer(name: str, rows: list[Row]) -> float:
        mishear.score(name, rows, "--language=en")
        return float(json.loads(mishear("audit", name, "--json"))["corpus_cer"])

    rate, real = wer("learnt", learnt), wer("other", other)
    mishear("simulate", mishear.write("unseen", unseen), "--like=learnt", f"--repeats={DRAWS}")
    heard = [take["asr_text"] for take in rows_of(mishear("export", "unseen"))]
    simulated = [heard[start : start + DRAWS] for start in range(0, len(heard), DRAWS)]
    wanted = [(row["text"], substitutions(row["text"], row["asr_text"])) for row in other]
    total = sum(len(own) for _, own in wanted)
    print(f"learnt: {len(learnt)} pairs, WER {rate:.4f}; other: {len(other)}, WER {real:.4f}, {total} substitutions")
    vocabularies = {"common-words": common_words(), "learnt-words": words_of(learnt, "text", "asr_text")}
    baselines = {name: similar_words(mishear, words, unseen, rate) for name, words in vocabularies.items()}
    for name, draws in {"simulate": simulated, **baselines}.items():
        drawn = dict(zip(texts[1::2], draws, strict=True))
        made = {text: set().union(*(substitutions(text, each) for each in own)) for text, own in drawn.items()}
        recall = sum(len(own & made[text]) for text, own in wanted) / total
        # Each text counts as often as it was recorded.
        found = wer(name, [row | {"asr_text": each} for row in other for each in drawn[row["text"]]])
        print(f"{name}: WER {found:.4f} ({found / real - 1:+.1%}); recall {recall:.1%}")


if __name__ == "__main__":
    binary, part, file, *models = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        command, path = Mishear(Path(binary), Path(scratch)), Path(file).resolve()
        if part == "parity":
            parity(command, path, *models)
        else:
            {"scoring": scoring, "imitation": imitation}[part](command, path)
