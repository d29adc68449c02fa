"""A Python function as the recogniser or the voice."""

import threading

import numpy as np
import pytest
import tones

import mishear

TEXTS = tones.TEXTS[:4]


def test_the_recogniser_gets_float_samples_at_16_khz_on_the_calling_thread():
    calls = []

    def listen(samples):
        calls.append(
            (samples.dtype, samples.shape, round(float(samples[500:-500].max()), 2), threading.current_thread())
        )
        return {"text": "好"}

    assert tones.run(TEXTS[:1], listen).takes()[0].asr_text == "好"
    assert calls == [(np.float32, (8000,), 0.3, threading.current_thread())]


@pytest.mark.parametrize("batch_size", [None, 3])
def test_an_exception_fails_its_row_alone_and_the_next_call_retries_it(batch_size):
    def fussy(samples):
        if tones.said(samples) == TEXTS[1]:
            raise KeyError("no such word") from OSError("http://me:hunter2@host", len("a secret in the source"))
        return tones.hear(samples)

    def batched(listen):
        return (lambda clips: [listen(clip) for clip in clips]) if batch_size else listen

    run = tones.run(TEXTS, batched(fussy), batch_size)
    (failed,) = run.failures()
    assert (run.scored, failed.text, failed.failure.splitlines()[0]) == (3, TEXTS[1], "KeyError: 'no such word'")
    assert "in fussy" in failed.failure and "Caused by OSError" in failed.failure and "the source" not in failed.failure
    assert "me:[secret]@host" in failed.failure
    assert run.audit()["failures"][0]["reason"] == failed.failure
    assert tones.run(TEXTS, batched(tones.hear), batch_size).scored == 4


@pytest.mark.parametrize(
    ("result", "batch_size", "reason"),
    [(None, None, "not None"), (["好"], None, "must return a string"), ("好", 2, "a list"), ([], 2, "0 transcripts")],
)
def test_what_is_not_a_transcript_is_a_failure(result, batch_size, reason):
    assert reason in tones.run(TEXTS[:1], lambda _: result, batch_size).failures()[0].failure


def speak_as(result):
    return tones.run(TEXTS[:1], lambda samples: f"{samples.max():.1f}", voice=mishear.Voice("v", lambda _: result))


TONE = 0.5 * np.sin(np.arange(8000) / 9)


@pytest.mark.parametrize(
    "result",
    [(list(TONE), 16000), ((TONE * 32767).astype(np.int16), 16000), {"audio": TONE[None], "sampling_rate": 24000}],
)
def test_a_voice_may_give_its_samples_in_the_usual_forms(result):
    assert speak_as(result).takes()[0].asr_text == "0.5"


@pytest.mark.parametrize(
    ("result", "reason"),
    [
        (TONE, "(samples, rate)"),
        ((TONE, 0), "(samples, rate)"),
        ((16000, TONE), "TypeError"),
        ((np.stack([TONE, TONE]), 16000), "mono"),
        ((TONE.astype(np.int64), 16000), "int64"),
        ((TONE * 0, 16000), "silent"),
        ((TONE * np.nan, 16000), "not finite"),
    ],
)
def test_what_is_not_speech_is_a_failure(result, reason):
    assert reason in speak_as(result).failures()[0].failure


def test_the_name_is_the_identity_of_the_run():
    tones.run(TEXTS, limit=1)
    with pytest.raises(mishear.ConflictError, match="lengths.*other|other.*lengths"):
        tones.run(TEXTS, asr=mishear.Recogniser("other", tones.hear))
    for unnamed in {"asr": tones.hear}, {"voice": tones.speak}:
        with pytest.raises(mishear.InputError, match="by a name"):
            tones.run(TEXTS, **unnamed)
    with pytest.raises(mishear.InputError, match="`asr=` alone"):
        tones.run(TEXTS, model="openai/whisper-tiny")


def test_a_changed_function_under_the_same_name_does_not_resume_the_run():
    tones.run(TEXTS, limit=2)
    with pytest.raises(mishear.ConflictError, match="trust_engines="):
        tones.run(TEXTS, lambda _: "好")
    assert (mishear.open().scored, tones.run(TEXTS).scored) == (2, 4)
    assert {take.asr_text for take in tones.run(TEXTS, lambda _: "好", refresh=True).takes()} == {"好"}


def test_a_recogniser_that_always_fails_stops_the_run():
    rows = [{"id": number, "text": TEXTS[0]} for number in range(60)]
    with pytest.raises(mishear.EngineError, match="in a row failed.*ZeroDivisionError"):
        tones.run(rows, lambda _: 1 / 0)


def test_a_file_can_name_the_recogniser(folder):
    (folder / "echo.toml").write_text("backend = 'command'\ncommand = ['echo', '{language}']")
    run = tones.run(tones.TEXTS[:1], asr=folder / "echo.toml", language="zh")
    assert [take.asr_text for take in run.takes()] == ["zh"]
    with pytest.raises(mishear.InputError, match='no language "xx"'):
        tones.run(tones.TEXTS[:1], language="xx")


def test_a_recogniser_gives_alternatives_and_tokens_to_a_run_that_asks():
    def listen(samples):
        tokens = [{"text": "好", "logprob": np.float32(-0.5), "start": 0, "end": 0.25}, {"text": "書"}]
        return {
            "text": "好書。",
            "alternatives": ["好書", {"text": "好輸"}, "好书!"],
            "tokens": tokens,
            "other": object(),
        }

    run = tones.run(TEXTS[:1], listen, alternatives=5, tokens=True)
    (take,) = run.takes()
    assert take.alternatives == [{"text": "好書。", "score": None}, {"text": "好輸", "score": None}]
    assert take.tokens[0] == {"text": "好", "logprob": -0.5, "start": 0, "end": 0.25}
    assert list(run.to_pandas()["tokens"][0]) == take.tokens
    assert tones.run(TEXTS[:1], listen, name="plain").takes()[0].tokens == []
    assert "gave no tokens" in tones.run(TEXTS[:1], tones.hear, name="bare", tokens=True).failures()[0].failure
    with pytest.raises(mishear.InputError, match="for the built-in Whisper"):
        tones.run(TEXTS[:1], listen, name="beam", beam_size=5)
