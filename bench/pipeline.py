"""Times mishear against baseline.py on the same text, in turns, with no audio stored. Run it through bench/pipeline."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
TIMES = r"([\d.]+) s loading, ([\d.]+) s making ([\d.]+) s of speech, ([\d.]+) s transcribing"


@dataclass
class Measure:
    """No figure counts the loading of models. Stages are in core-seconds."""

    a_take: float
    a_second_spoken: float
    a_clip_heard: float
    gigabytes: float
    cer: float


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


class Bench:
    def __init__(self, mishear: str, work: Path, language: str) -> None:
        self.mishear, self.work, self.language = mishear, work, language
        (work / "warm.txt").write_text("1")
        output(mishear, "run", work / "warm.txt", "--language", language, "--db", work / "warm.db")
        cache = re.findall(r"model cache +(.+) \(", output(mishear, "doctor"))[0]
        self.kokoro = next(Path(cache).glob("*Kokoro*/*/onnx")).parent
        self.whisper = HERE.parent / "target/whisper-base-ct2"
        if not (self.whisper / "tokenizer.json").exists():
            converter = Path(sys.executable).parent / "ct2-transformers-converter"
            options = "--model openai/whisper-base --copy_files tokenizer.json --force --output_dir".split()
            output(converter, *options, self.whisper)

    def cer(self, db: Path) -> float:
        return float(json.loads(output(self.mishear, "audit", "--json", "--db", db))["corpus_cer"])

    def python(self, corpus: Path, processes: int, threads: int) -> Measure:
        arguments = (corpus, self.kokoro, self.whisper, self.language, str(processes), str(threads))
        result = json.loads(output(sys.executable, HERE / "baseline.py", *arguments))
        rows, folder = result["rows"], Path(tempfile.mkdtemp(dir=self.work))
        (folder / "pairs.json").write_text(json.dumps(rows))
        output(self.mishear, "score", folder / "pairs.json", "--language", self.language, "--db", folder / "a.db")
        speaking, speech, hearing = (sum(row[key] for row in rows) for key in ("speaking", "speech", "transcribing"))
        memory = max(row["kib"] for row in rows) * 1024 / 1e9 * processes
        cer = self.cer(folder / "a.db")
        return Measure(result["seconds"] / len(rows), speaking / speech, hearing / len(rows), memory, cer)

    def ours(self, corpus: Path, preset: str, db: Path | None = None) -> Measure:
        db = db or Path(tempfile.mkdtemp(dir=self.work)) / "a.db"
        takes, start = len(corpus.read_text().splitlines()), time.perf_counter()
        command = [self.mishear, "run", str(corpus), "--preset", preset, "--device", "cpu", "--db", str(db)]
        command += ["--language", self.language]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as child:
            log = child.stderr.read() if child.stderr else ""
            _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            sys.exit(log)
        loading, speaking, speech, hearing = map(float, re.findall(TIMES, log)[0])
        memory = usage.ru_maxrss * 1024 / 1e9
        return Measure((seconds - loading) / takes, speaking / speech, hearing / takes, memory, self.cer(db))


def show(name: str, measure: Measure, base: Measure | None = None) -> None:
    def cell(field: str) -> str:
        ratio = f" ({getattr(base, field) / getattr(measure, field):.2f}x)" if base else ""
        return f"{getattr(measure, field):.2f}{ratio}".ljust(16)

    cells = "".join(map(cell, ("a_take", "a_second_spoken", "a_clip_heard")))
    print(f"{name:<34}{cells}{measure.gigabytes:<6.2f}{measure.cer:.4f}", flush=True)


def median(measures: list[Measure]) -> Measure:
    return Measure(*map(statistics.median, zip(*(vars(measure).values() for measure in measures), strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mishear")
    parser.add_argument("corpus", nargs="?", type=Path, help="JSON Lines with a text column")
    parser.add_argument("--language", choices=["zh", "en"], default="zh")
    parser.add_argument("--rows", type=int, default=16, help="the rows, evenly spaced, that both pipelines are given")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, help="of each Python process; by default the quickest is searched for")
    parser.add_argument("--no-fast", action="store_true", help="leave out the fast preset")
    parser.add_argument("--db", type=Path, help="keep the fast run of the whole corpus in this new database")
    arguments = parser.parse_args()
    if arguments.db and arguments.db.exists():
        parser.error(f"{arguments.db} exists, and its stored audio would be reused")
    with tempfile.TemporaryDirectory() as folder:
        bench, sample = Bench(arguments.mishear, Path(folder), arguments.language), Path(folder) / "sample.jsonl"
        corpus = arguments.corpus or Path(folder) / "cor/test.jsonl"
        if not arguments.corpus:
            output(arguments.mishear, "cor", "generate", "--out", corpus.parent)
        lines = corpus.read_text().splitlines()
        sample.write_text("\n".join(lines[:: max(1, len(lines) // arguments.rows)][: arguments.rows]))

        print(f"{'':<34}{'s a take':<16}{'core-s a second':<16}{'core-s a clip':<16}{'GB':<6}CER")
        print(f"{'':<50}{'of speech':<16}heard")
        cores = len(os.sched_getaffinity(0))
        splits = [(cores // threads, threads) for threads in range(cores, 0, -1) if cores % threads == 0]
        splits = [split for split in splits if arguments.threads in (None, split[1])]
        trials = {split: bench.python(sample, *split) for split in splits}
        for (processes, threads), measure in trials.items():
            show(f"Python, {processes} x {threads} threads", measure)
        best = min(trials, key=lambda split: trials[split].a_take)
        theirs, ours = [trials[best]], [bench.ours(sample, "reference")]
        for _ in range(1, arguments.rounds):
            theirs.append(bench.python(sample, *best))
            ours.append(bench.ours(sample, "reference"))
        show("Python at its best, median", median(theirs))
        show("reference, median", median(ours), median(theirs))
        if not arguments.no_fast:
            show(f"fast, all {len(lines)} rows", bench.ours(corpus, "fast", arguments.db), median(theirs))


if __name__ == "__main__":
    main()
