"""Measures Whisper's beam search, alternatives and tokens. Run it through bench/decoding."""

import json
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

PROMPT = "以下是繁體中文的句子，地標有 7-11 和酒吧1。"
MODELS = ["openai/whisper-base", "openai/whisper-small", "openai/whisper-large-v3-turbo"]

Row = dict[str, Any]


class Bench:
    def __init__(self, binary: Path, clips: Path, count: int, folder: Path) -> None:
        self.binary, self.clips, self.count, self.db = binary, clips, count, folder / "mishear.db"

    def printed(self, *arguments: object) -> str:
        return subprocess.check_output([self.binary, *map(str, arguments), "--db", self.db], text=True)

    def run(self, name: str, *options: object) -> tuple[float, float]:
        """The seconds that the workers spent on recognition, and the peak memory in GB."""
        command = ["run", self.clips, "--db", self.db, "--name", name, "--limit", self.count, *options]
        with subprocess.Popen([self.binary, *map(str, command)], stderr=subprocess.PIPE, text=True) as child:
            log = child.stderr.read() if child.stderr else ""
            _, status, usage = os.wait4(child.pid, 0)
        seconds = re.search(r"([\d.]+) s transcribing", log)
        assert seconds and status == 0, log
        return float(seconds[1]), usage.ru_maxrss / 1e6

    def takes(self, name: str) -> list[Row]:
        return [json.loads(line) for line in self.printed("export", name, "--allow-partial").splitlines()]

    def audit(self, name: str) -> Row:
        return dict(json.loads(self.printed("audit", name, "--json")))

    def agreement(self, name: str, ours: list[str], theirs: list[str]) -> None:
        pairs = self.db.with_name(f"{name}-pairs.jsonl")
        pairs.write_text(
            "".join(json.dumps({"text": a, "asr_text": b}) + "\n" for a, b in zip(theirs, ours, strict=True))
        )
        self.printed("score", pairs)
        same, alike = sum(map(str.__eq__, ours, theirs)), self.audit(pairs.stem)["severity"]["perfect"]
        print(f"{name}: of {len(ours)}, {same} are the same, and {alike} after normalising")

    def parity(self) -> None:
        import openai_whisper

        model = openai_whisper.load(MODELS[0])
        paths = [self.clips.parent / json.loads(line)["audio"] for line in self.clips.read_text().splitlines()]
        cases: dict[str, tuple[list[object], Row]] = {
            "greedy": (["--tokens", "--alternatives", 5], {"word_timestamps": True}),
            "beam": (["--beam-size", 5], {"beam_size": 5}),
            "prompt": (["--initial-prompt", PROMPT], {"initial_prompt": PROMPT}),
            "no-timestamps": (["--no-timestamps"], {"without_timestamps": True}),
        }
        theirs: dict[str, list[Row]] = {}
        for name, (flags, options) in cases.items():
            self.run(name, *flags)
            theirs[name] = [
                openai_whisper.transcribe(model, path, language="zh", **options) for path in paths[: self.count]
            ]
            self.agreement(name, [take["asr_text"] for take in self.takes(name)], [one["text"] for one in theirs[name]])
        takes = self.takes("greedy")
        self.agreement(
            "first-alternative",
            [take["alternatives"][0]["text"] for take in takes],
            [one["text"] for one in theirs["beam"]],
        )

        with closing(sqlite3.connect(self.db)) as connection:
            query = "SELECT logprob FROM take_tokens ORDER BY utterance, first_byte"
            logprobs = [logprob for (logprob,) in connection.execute(query)]
        chosen = [logprob for one in theirs["greedy"] for _, logprob in one["chosen"]]
        gap = max(abs(ours - other) for ours, other in zip(logprobs, chosen, strict=True))
        print(f"{len(chosen)} log probabilities differ by at most {gap:.4f}")

        gaps: list[float] = []
        for take, one in zip(takes, theirs["greedy"], strict=True):
            ours = edges(take["tokens"], "text")
            others = edges([word for segment in one["segments"] for word in segment["words"]], "word")
            gaps += [abs(seconds - others.get(edge, float("inf"))) for edge, seconds in ours.items()]
        print(f"of {len(gaps)} starts and ends of words, {sum(gap < 0.0601 for gap in gaps)} are within 60 ms")

    def cost(self) -> None:
        cases: dict[str, list[object]] = {"tokens": ["--tokens"], "alternatives": ["--alternatives", 5]}
        cases["both"] = cases["tokens"] + cases["alternatives"]
        plain, _ = self.run("plain")
        texts = [take["asr_text"] for take in self.takes("plain")]
        print(
            f"plain: {plain / len(texts):.2f} core-seconds a clip, CER {self.audit('plain')['corpus_cer']:.4f}",
            flush=True,
        )
        for name, flags in cases.items():
            (seconds, _), audit = self.run(name, *flags), self.audit(name)
            same = sum(take["asr_text"] == text for take, text in zip(self.takes(name), texts, strict=True))
            print(f"{name}: {seconds / plain:.2f} times as long, CER {audit['corpus_cer']:.4f}, {same} the same")
        print(*(json.dumps(self.audit("both")[key]) for key in ["oracle", "confidence"]), sep="\n")

    def models(self) -> None:
        for model in MODELS:
            name = model.partition("/")[2]
            # Downloads and converts it.
            self.printed("run", self.clips, "--name", f"{name}-first", "--limit", 1, "--model", model)
            (seconds, memory), audit = self.run(name, "--model", model), self.audit(name)
            cer, (low, high) = audit["corpus_cer"], audit["corpus_cer_interval"]
            cost = f"{seconds / audit['takes']:.2f} core-seconds a clip, {memory:.2f} GB"
            print(f"{model}: CER {cer:.3f} [{low:.3f}, {high:.3f}], {cost}")


def edges(words: list[Row], key: str) -> dict[tuple[str, int], float]:
    """The time of each word's start and end, by the number of letters before it. Punctuation has none."""
    found, letters = dict[tuple[str, int], float](), 0
    for word in words:
        if length := sum(map(str.isalnum, word[key])):
            found |= {("start", letters): word["start"], ("end", letters + length): word["end"]}
            letters += length
    return found


if __name__ == "__main__":
    binary, part, clips, *count = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(binary), Path(clips).resolve(), int(count[0]) if count else 10**9, Path(scratch))
        {"parity": bench.parity, "cost": bench.cost, "models": bench.models}[part]()
