"""A voice and a recogniser that need no model. A tone's length tells which text it is."""

import numpy as np

import mishear

TEXTS = [f"前面是{count}家書店" for count in "一兩三四五六七八九十"]


def speak(text):
    return 0.3 * np.sin(np.arange(4000 * (1 + TEXTS.index(text))) / 9), 8000


def said(samples):
    return TEXTS[round(len(samples) / 8000) - 1]


def hear(samples):
    return said(samples).replace("店", "電")


def run(data, listen=hear, batch_size=None, **options):
    engines = {"voice": mishear.Voice("tones", speak), "asr": mishear.Recogniser("lengths", listen, batch_size)}
    return mishear.run(data, **{"progress": False, **engines, **options})
