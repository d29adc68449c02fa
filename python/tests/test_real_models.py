"""The real voice, with the built-in Whisper and with transformers', and the example notebook."""

import json
import os
import subprocess
from pathlib import Path

import nbclient
import nbformat
import pandas as pd

import mishear

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("MISHEAR", ROOT / "target/debug/mishear")
FRAME = pd.read_csv(ROOT / "corpora/sample.csv").head(2)


def test_a_data_frame_gets_the_transcripts_that_the_binary_gives():
    FRAME.to_csv("rows.csv", index=False)
    subprocess.run([BINARY, "run", "rows.csv", "--db", "binary.db"], check=True)
    lines = subprocess.check_output([BINARY, "export", "--db", "binary.db"]).splitlines()
    run = mishear.run(FRAME)
    assert list(run.to_pandas().asr_text) == [json.loads(line)["asr_text"] for line in lines]
    assert run.cer < 0.3 and run.provenance["settings"] == mishear.open("binary.db").provenance["settings"]


def test_a_transformers_pipeline_is_the_recogniser():
    from transformers import pipeline

    tiny = pipeline("automatic-speech-recognition", "openai/whisper-tiny", device="cpu")

    def listen(samples):
        return tiny(samples, generate_kwargs={"language": "zh", "num_beams": 1})

    run = mishear.run(FRAME, asr=mishear.Recogniser("whisper-tiny", listen))
    assert (run.scored, run.failures(), run.provenance["settings"]["asr"]["model"]) == (2, [], "whisper-tiny")
    assert run.cer < 0.5


def test_the_example_notebook_goes_from_a_data_frame_to_a_figure(folder):
    notebook = nbformat.read(ROOT / "examples/notebook.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    pages = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert "<audio" in pages and "Errors by cause" in pages
    assert any("100%" in output.get("text", "") for output in outputs), "the progress bar"
    assert any("image/svg+xml" in output.get("data", {}) for output in outputs)
    assert (folder / "figures/curve-white-SNR.pdf").read_bytes().startswith(b"%PDF")
