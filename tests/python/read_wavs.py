"""Prints each WAV file's samples as SciPy reads them, mono and within ±1, or null: one JSON line a file."""

import json
import sys

import numpy as np
from scipy.io import wavfile

for path in sys.argv[1:]:
    try:
        raw = wavfile.read(path)[1]
    except ValueError:
        print("null")
        continue
    samples = raw.astype(np.float64)
    if raw.dtype.kind != "f":
        samples = samples / 2 ** (8 * raw.dtype.itemsize - 1) - (raw.dtype.kind == "u")
    print(json.dumps(samples.reshape(len(samples), -1).mean(axis=1).tolist()))
