"""Measures how like people's the errors of synthetic speakers are. Run it through bench/realism.

The recordings are a JSON Lines file with `id`, `text`, `audio` and `speaker`, by speakers from the mainland.
"""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

EVERY_LEVER = Path(__file__).parent / "every-lever.toml"
FIGURES = ["corpus_cer_ratio", "severity_distance", "cause_distance", "deletion_ratio", "insertion_ratio"]
FIGURES += ["classifier_auc", "false_alarm_rate", "substitution_recall", "sound_change_recall"]
LEVERS = {
    "carelessness": ["carelessness"],
    "channel": ["room_drr", "mic_tilt", "mic_ripple", "snr", "opus"],
    "mergers": ["mergers"],
    "slips": ["swallowing", "restarts", "added_particles"],
    "pauses": ["pause", "hesitation"],
    "pace": ["pace"],
    "pitch": ["pitch_range"],
    "rhythm": ["unevenness", "reduction"],
}
KNOWN = """carelessness = [0.3, 1.5]
pace = [0.8, 1.1]
pause = [0.1, 0.3]
swallowing = [0, 0.1]
room_drr = [10, 20]
snr = [30, 50]
mergers = { zh-z = 0.3, n-l = 0.3 }
"""

Row = dict[str, Any]


class Bench:
    def __init__(self, binary: Path, recordings: Path, folder: Path) -> None:
        self.binary, self.recordings, self.folder = binary.resolve(), recordings.resolve(), folder.resolve()
        rows = map(json.loads, self.recordings.read_text().splitlines())
        self.rows = [row | {"audio": str(self.recordings.parent / row["audio"])} for row in rows]
        folder.mkdir(exist_ok=True)

    def mishear(self, *arguments: str | Path) -> str:
        command = [self.binary, *arguments]
        return subprocess.run(command, cwd=self.folder, stdout=subprocess.PIPE, text=True, check=True).stdout

    def write(self, name: str, rows: list[Row]) -> str:
        (self.folder / f"{name}.jsonl").write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))
        return f"{name}.jsonl"

    def takes(self, db: str, *runs: str) -> list[Row]:
        query = f"SELECT id, text, asr_text, audio FROM pairs WHERE run IN ({', '.join('?' * len(runs))})"
        with closing(sqlite3.connect(self.folder / db)) as connection:
            # A take with a word that the voice cannot say is in no figure.
            rows = connection.execute(f"{query} AND flags NOT LIKE '%unspoken_word%'", runs).fetchall()
        audio = self.folder / f"{db}.audio"
        return [{"id": i, "text": text, "asr_text": heard, "audio": f"{audio}/{clip}"} for i, text, heard, clip in rows]

    def speak(self, name: str, rows: list[Row], *options: str | Path) -> list[Row]:
        corpus = self.write(name, [{"id": row["id"], "text": row["text"]} for row in rows])
        self.mishear("run", corpus, "--db=spoken.db", *options)
        return self.takes("spoken.db", name)

    def calibrate(self, recordings: str | Path, name: str) -> Row:
        report = self.mishear("calibrate", recordings, f"--out={name}.toml", "--accent=cn", "--json")
        return dict(json.loads(report))

    def real_and_held_out(self) -> tuple[list[Row], list[Row]]:
        runs, db = self.calibrate(self.recordings, "everyday")["runs"], "everyday.calibration.db"
        return self.takes(db, runs["recordings"]), self.takes(db, *runs["held_out"])

    def compare(self, name: str, real: list[Row], ours: list[Row]) -> None:
        (self.folder / "scored.db").unlink(missing_ok=True)
        for run, rows in [("real", real), ("ours", ours)]:
            pairs = [{key: row[key] for key in ("id", "text", "asr_text")} for row in rows]
            self.mishear("score", self.write(run, pairs), "--db=scored.db")
        show(name, json.loads(self.mishear("compare", "real", "ours", "--db=scored.db", "--json"))["likeness"])

    def held_out(self) -> None:
        real, held_out = self.real_and_held_out()
        self.compare("held out", real, held_out)
        self.compare("default voice", real, self.speak("default", self.rows, "--accent=cn"))

    def transfer(self, model: str, count: str) -> None:
        """The first clip of each speaker comes before any second one."""
        firsts = list({row["speaker"]: row for row in reversed(self.rows)}.values())
        firsts.sort(key=self.rows.index)
        chosen = (firsts + [row for row in self.rows if row not in firsts])[: int(count)]
        ids, db = {row["id"] for row in chosen}, f"{Path(model).name}.db"
        ours = [{key: row[key] for key in ("id", "text", "audio")} for row in self.real_and_held_out()[1]]
        for name, rows in [("recordings", chosen), ("held-out", [row for row in ours if row["id"] in ids])]:
            options = [f"--model={model}", f"--db={db}", f"--name={name}", "--keep-audio=none", "--update"]
            self.mishear("run", self.write(name, rows), *options)
        self.compare(model, self.takes(db, "recordings"), self.takes(db, "held-out"))

    def ablation(self, count: str) -> None:
        real, rows = self.real_and_held_out()[0], self.rows[:: len(self.rows) // int(count)]
        for lever, keys in {"nothing": [], **LEVERS}.items():
            lines = [line for line in EVERY_LEVER.read_text().splitlines() if line.split(" ")[0] not in keys]
            (self.folder / "less.toml").write_text("\n".join(lines))
            takes = self.speak(f"without-{lever}", rows, "--speakers=less.toml", "--accent=cn")
            self.compare(f"without {lever}", real, takes)

    def recovery(self, count: str) -> None:
        (self.folder / "known.toml").write_text(KNOWN)
        rows = self.rows[:: len(self.rows) // int(count)][: int(count)]
        for name, options in [("known", ["--speakers=known.toml", "--seed=7"]), ("clean", [])]:
            takes = self.speak(f"{name}-{count}", rows, "--accent=cn", *options)
            found = self.calibrate(self.write(f"{name}-recordings", takes), f"from-{name}")
            show(name, found["likeness"])
            print((self.folder / f"from-{name}.toml").read_text())

    def odsqa(self, spoken: str, clean: str) -> None:
        """Learns from the speech of 100 of its questions, and draws for the others."""
        said, heard = (dict(questions(Path(path))) for path in (clean, spoken))
        real = [{"id": i, "text": said[i], "asr_text": heard[i]} for i in sorted(said.keys() & heard.keys())]
        learnt, unseen = real[:100], real[100:]
        corpus = self.write("unseen", [{"id": row["id"], "text": row["text"]} for row in unseen])
        for name, options in [("odsqa-default", []), ("odsqa-everyday", ["--speakers=everyday"])]:
            self.compare(f"{name}, spoken", learnt, self.speak(name, learnt, *options))
            for label, scaling in [("as learnt", []), ("at a CER of 0.093", ["--cer=0.093"])]:
                self.mishear("simulate", corpus, f"--like={name}", "--db=spoken.db", "--update", *scaling)
                self.compare(f"{name}, simulated {label}", unseen, self.takes("spoken.db", "unseen"))


def questions(path: Path) -> list[tuple[str, str]]:
    paragraphs = [each for article in json.loads(path.read_text())["data"] for each in article["paragraphs"]]
    return [(each["id"], each["question"]) for paragraph in paragraphs for each in paragraph["qas"]]


def show(name: str, likeness: Row) -> None:
    print(f"{name}:")
    for side in (likeness["first"], likeness["second"]):
        counts = [list(side[key].values()) for key in ("severity", "causes", "edits")]
        print(f"  {side['takes']} takes, {side['looping']} looping, CER {side['corpus_cer']:.3f}:", *counts)
    for key in (key for key in FIGURES if likeness[key] is not None):
        ends = " to ".join(f"{end:.3f}" for end in likeness[f"{key}_interval"] or [])
        print(f"  {key} {likeness[key]:.3f} ({ends}); by chance {likeness[f'{key}_chance'] or 0:.3f}", flush=True)


if __name__ == "__main__":
    bench = Bench(*map(Path, sys.argv[1:4]))
    getattr(bench, sys.argv[4].replace("-", "_"))(*sys.argv[5:])
