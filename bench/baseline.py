"""The usual Python pipeline: misaki, onnxruntime, faster-whisper with f32 weights, jiwer. See bench/pipeline.

Usage: baseline.py CORPUS.jsonl KOKORO_FOLDER WHISPER_FOLDER LANGUAGE PROCESSES THREADS. Prints one JSON object.
"""

from __future__ import annotations

import json
import multiprocessing
import resource
import sys
import time
from multiprocessing.queues import Queue
from multiprocessing.synchronize import Barrier
from pathlib import Path
from typing import Any

VOICES = {"zh": "zf_xiaoxiao", "en": "af_heart"}


def phonemiser(language: str) -> Any:
    """As Kokoro's own pipeline has it."""
    if language == "zh":
        from misaki.zh import ZHG2P

        return ZHG2P()
    from misaki import en, espeak

    return en.G2P(fallback=espeak.EspeakFallback(british=False))


def work(
    kokoro: Path, whisper: str, language: str, threads: int, ready: Barrier, texts: Queue[str | None], done: Queue[Any]
) -> None:
    import jiwer
    import numpy as np
    import onnxruntime
    import soxr
    from faster_whisper import WhisperModel

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    voice = onnxruntime.InferenceSession(kokoro / "onnx/model.onnx", options)
    styles = np.fromfile(kokoro / f"voices/{VOICES[language]}.bin", np.float32).reshape(-1, 1, 256)
    vocabulary = json.loads((kokoro / "tokenizer.json").read_text())["model"]["vocab"]
    recogniser = WhisperModel(whisper, device="cpu", compute_type="float32", cpu_threads=threads)
    front_end = phonemiser(language)
    front_end("1")
    ready.wait()

    while (text := texts.get()) is not None:
        start = time.perf_counter()
        ids = [vocabulary[phoneme] for phoneme in front_end(text)[0] if phoneme in vocabulary]
        inputs = {"input_ids": [[0, *ids, 0]], "style": styles[len(ids)], "speed": np.ones(1, np.float32)}
        audio = soxr.resample(voice.run(None, inputs)[0][0], 24_000, 16_000)
        spoken = time.perf_counter()
        segments, _ = recogniser.transcribe(audio, language=language, beam_size=1, temperature=0)
        heard = "".join(segment.text for segment in segments)
        row = {"speaking": (spoken - start) * threads, "transcribing": (time.perf_counter() - spoken) * threads}
        row |= {"speech": len(audio) / 16_000, "kib": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss}
        done.put(row | {"text": text, "asr_text": heard, "jiwer_cer": jiwer.cer(text, heard)})


def main() -> None:
    corpus, kokoro, whisper, language = sys.argv[1:5]
    processes, threads = map(int, sys.argv[5:])
    lines = [json.loads(line)["text"] for line in Path(corpus).read_text().splitlines()]
    ready = multiprocessing.Barrier(processes + 1)
    texts: Queue[str | None] = multiprocessing.Queue()
    done: Queue[Any] = multiprocessing.Queue()
    for text in lines + [None] * processes:
        texts.put(text)
    for _ in range(processes):
        multiprocessing.Process(
            target=work, args=(Path(kokoro), whisper, language, threads, ready, texts, done)
        ).start()
    ready.wait(timeout=120)
    start = time.perf_counter()
    rows = [done.get(timeout=600) for _ in lines]
    print(json.dumps({"seconds": time.perf_counter() - start, "rows": rows}))


if __name__ == "__main__":
    main()
