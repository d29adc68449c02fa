"""Populations of speakers, and calibrating one."""

from pathlib import Path

import pytest
import tones

import mishear


def test_each_take_has_its_speaker_and_a_column_ties_rows_to_one():
    Path("few.toml").write_text("size = 50\ncarelessness = [0.1, 0.4]\n")
    rows = {"text": tones.TEXTS, "call": ["a", "b"] * 5}
    run = tones.run(rows, speakers="few.toml", speaker_column="call")
    speakers = [take.speaker for take in run.takes()]
    assert speakers == speakers[:2] * 5 and speakers[0] != speakers[1]
    assert all(0.1 < speaker["carelessness"] < 0.4 for speaker in speakers)
    assert list(run.to_pandas()["speaker"]) == [speaker["name"] for speaker in speakers]
    assert tones.run(rows, name="plain").takes()[0].speaker is None
    assert set(run.compare("plain").figures) == {"likeness-severity", "likeness-causes", "likeness-edits"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"speakers": "nobody"}, "there is no population"),
        ({"mergers": "taiwan"}, "cannot speak with `mergers=`"),
        ({"speaker_column": "text"}, "`speaker_column=` needs `speakers=`"),
    ],
)
def test_speakers_that_cannot_be_had_are_refused(options, cause):
    with pytest.raises(mishear.InputError, match=cause):
        tones.run(tones.TEXTS, **options)


def test_pairs_as_clean_as_the_voice_are_calibrated_to_no_habit():
    pairs = {"text": tones.TEXTS * 3, "asr_text": [text.replace("店", "電") for text in tones.TEXTS * 3]}
    engines = {"voice": mishear.Voice("tones", tones.speak), "asr": mishear.Recogniser("lengths", tones.hear)}
    found = mishear.calibrate(pairs, "mine.toml", progress=False, **engines)
    assert found.is_near and found["population"]["habits"] == {} and found["likeness"]["corpus_cer_ratio"] == 1
    assert tones.run(tones.TEXTS, speakers="mine.toml").scored == 10
    with pytest.raises(mishear.InputError, match="`budget=` is 50 takes"):
        mishear.calibrate(pairs, "mine.toml", budget=50, **engines)
