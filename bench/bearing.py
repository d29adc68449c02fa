"""Sets `mishear belief bearing` beside pyroomacoustics's SRP, on speech that pyroomacoustics places round a head.

Usage: bearing.py MISHEAR DEGREES_BETWEEN_ANGLES SPEECH.wav..

It prints JSON. mishear's time is that of the whole command. The peer's is that of its STFT and its search alone, with
the same four microphones, band, frames and one-degree grid.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyroomacoustics as pra
from scipy.io import wavfile
from scipy.signal import resample_poly

RATE = 48_000
FRAME = 1536
ROOM, RT60, SNR = [6.0, 5.0, 2.8], 0.3, 25
HEAD = np.array([2.7, 2.3, 1.6])
DISTANCE = 1.5
# Aria's microphones, to the right, forward and up, which are the room's x, y and z.
MICROPHONES = np.array(
    [
        [0.05, -0.005, -0.05, -0.07, 0.07, -0.07, 0.07],
        [0, 0, 0, 0, 0, -0.1, -0.1],
        [-0.04, 0, -0.04, 0, 0, 0, 0],
    ]
)


def record(speech: Path, degrees: int) -> Any:
    rate, samples = wavfile.read(speech)
    absorption, order = pra.inverse_sabine(RT60, ROOM)
    room = pra.ShoeBox(ROOM, fs=RATE, materials=pra.Material(absorption), max_order=order)
    towards = np.array([np.sin(np.radians(degrees)), np.cos(np.radians(degrees)), 0])
    room.add_source(HEAD + DISTANCE * towards, signal=resample_poly(samples.astype(float), RATE, rate))
    room.add_microphone_array(HEAD[:, None] + MICROPHONES)
    room.simulate()
    heard = room.mic_array.signals.T
    heard += np.random.default_rng(degrees).normal(0, heard.std() / 10 ** (SNR / 20), heard.shape)
    return (heard / abs(heard).max() * 20_000).astype(np.int16)


def theirs(heard: Any, wanted: list[bool]) -> list[float]:
    """It has no test for silence, so it is given only the windows in which mishear hears a voice."""
    srp = pra.doa.SRP(MICROPHONES[:2, 3:], RATE, FRAME, n_grid=360)
    angles = []
    for start in np.flatnonzero(wanted) * (RATE // 4):
        window = heard[start : start + RATE // 4, 3:].astype(float)
        spectra = pra.transform.stft.analysis(window, FRAME, FRAME // 2, win=pra.hann(FRAME))
        srp.locate_sources(spectra.transpose(2, 1, 0), freq_range=[300, 4000])
        angles.append(90 - np.degrees(srp.azimuth_recon[0]))
    return angles


def main(mishear: str, step: int, speech: list[Path]) -> None:
    errors: dict[str, dict[int, Any]] = {"mishear": {}, "pyroomacoustics": {}}
    seconds, windows = dict.fromkeys(errors, 0.0), 0
    for number, degrees in enumerate(range(0, 360, step)):
        heard = record(speech[number % len(speech)], degrees)
        with tempfile.NamedTemporaryFile(suffix=".wav") as file:
            wavfile.write(file.name, RATE, heard)
            start = time.perf_counter()
            lines = subprocess.check_output([mishear, "belief", "bearing", file.name, "--array", "aria"])
            seconds["mishear"] += time.perf_counter() - start
        ours = [json.loads(line)["angle"] for line in lines.splitlines()]
        start = time.perf_counter()
        peer = theirs(heard, [angle is not None for angle in ours])
        seconds["pyroomacoustics"] += time.perf_counter() - start
        windows += len(ours)
        for name, angles in zip(errors, ([angle for angle in ours if angle is not None], peer), strict=True):
            errors[name][degrees] = abs((np.array(angles) - degrees + 180) % 360 - 180)
    figures = {
        name: {
            "seconds": round(seconds[name], 3),
            "median_error": round(float(np.median(np.concatenate(list(each.values())))), 1),
            "median_error_at_the_worst_angle": round(float(np.max([np.median(one) for one in each.values()])), 1),
            "share_within_15_degrees": round(float(np.mean(np.concatenate(list(each.values())) <= 15)), 3),
        }
        for name, each in errors.items()
    }
    with_a_voice = sum(map(len, errors["mishear"].values()))
    print(json.dumps({"windows": windows, "with_a_voice": with_a_voice, **figures}, indent=2))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), [Path(path) for path in sys.argv[3:]])
