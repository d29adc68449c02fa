"""`cer` and `align`."""

import multiprocessing
import random

import jiwer
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from whisper_normalizer.english import EnglishTextNormalizer

import mishear


def test_strict_equals_jiwer_for_each_pair_and_for_the_corpus():
    draw = random.Random(0)
    texts = ["".join(draw.choices("店電前錢是 a，1", k=draw.randint(0, 12))) for _ in range(10_000)]
    references, hypotheses = ["我" + text for text in texts[:5000]], texts[5000:]
    assert mishear.cer(references, hypotheses, norm="strict") == jiwer.cer(references, hypotheses)
    for pair in zip(references[:200], hypotheses, strict=False):
        assert mishear.cer(*pair, norm="strict") == jiwer.cer(*pair)


@pytest.mark.parametrize("kind", [list, tuple, iter, np.array, pd.Series, pl.Series, pa.array])
def test_any_column_of_strings_gives_the_corpus_rate(kind):
    assert mishear.cer(kind(["前面是書店", "麵包五號。"]), kind(["前面是書電", "面包5號"])) == 1 / 9


def test_wer_counts_the_words_of_whispers_normaliser():
    references, hypotheses = ["I won't pay twenty dollars.", "The colour"], ["i will not pay $20", "a color"]
    assert mishear.wer(references, hypotheses) == 1 / 7
    assert mishear.wer(references, hypotheses, norm="strict") == jiwer.wer(references, hypotheses)
    assert [step.cause for step in mishear.align("two cats", "too cat", norm="english")] == ["homophone", "inflection"]


def test_wer_equals_that_of_whisper_normalizer_on_awkward_texts():
    words = (
        "one two nine twenty hundred million thirds fifth ninth o oh double point and a half minus dollars cents per"
    )
    words += " cent percent 1 007 3.50 1,200 $ % . , ' 's n't ( ) [ ] - st th s um mm dr been got colour é ß ½ ’ \t"
    draw, normalise = random.Random(0), EnglishTextNormalizer()
    for _ in range(3000):
        text = "".join(word + draw.choice(["", " ", " ", " "]) for word in draw.choices(words.split(" "), k=7))
        expected = normalise(text).split()
        steps = mishear.align(text, "", norm="english", unit="word")
        letters = mishear.align(text, "", norm="english", unit="char")
        assert (len(steps), len(letters)) == (len(expected), len(" ".join(expected))), text


def test_other_units_count_words():
    assert mishear.cer("我要去 Costco", "我要去 Cosco", unit="mixed") == 1 / 4
    assert mishear.cer("前面 是 書店", "前面 是 書電", unit="word") == 1 / 3
    with pytest.raises(mishear.InputError, match='unit="mixed"'):
        mishear.cer("前面是書店", "前面是書電", unit="word")


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((["甲", "乙"], ["甲"]), {}, "2 references, but 1 hypotheses"),
        ((["甲", "乙"], ["甲", float("nan")]), {}, "hypothesis at index 1 is nan"),
        ((None, "甲"), {}, "reference at index 0 is None"),
        (("甲\ud800", "甲"), {}, "reference at index 0"),
        ((pd.DataFrame({"text": ["甲"]}), ["甲"]), {}, "one column"),
        (("。", "甲"), {}, "reference is empty"),
        (("甲", "甲"), {"norm": "loose"}, "no normaliser"),
    ],
)
def test_what_cannot_be_scored_is_refused_with_its_cause(arguments, options, message):
    with pytest.raises(mishear.InputError, match=message):
        mishear.cer(*arguments, **options)


def test_an_alignment_has_each_error_with_its_place_and_cause():
    alignment = mishear.align("好，書店啊", "喔好書電")
    assert [step.edit for step in alignment] == ["insertion", "match", "match", "substitution", "deletion"]
    assert alignment.errors[1] == ("substitution", "homophone", "店", "電", 3, 4, 3, 4)
    assert alignment.errors[2] == ("deletion", "other", "啊", "", 4, 5, 4, 4)
    assert [len(each.errors) for each in mishear.align(["書店", "銀行"], ["書電", "银行"])] == [1, 0]


def in_a_child(work):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(*work).get(timeout=60)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_can_score_and_is_told_why_it_cannot_audit(pairs):
    assert in_a_child((mishear.cer, (["書店"] * 5000, ["書電"] * 5000))) == 0.5
    with pytest.raises(mishear.ConflictError, match="spawn"):
        in_a_child((pairs.audit,))
