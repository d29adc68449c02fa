"""`belief bearing` in a room that another program simulates."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif("MISHEAR_TEST_DATA" not in os.environ, reason="needs the reference data")
def test_speech_in_a_room_is_found_at_each_angle():
    speech = sorted(Path(os.environ["MISHEAR_TEST_DATA"], "whisper-parity").rglob("*.wav"))
    script, mishear = Path(__file__).parents[2] / "bench/bearing.py", Path(sys.executable).with_name("mishear")
    figures = json.loads(subprocess.check_output([sys.executable, script, mishear, "50", *speech]))
    assert figures["with_a_voice"] > figures["windows"] / 2
    assert figures["mishear"]["median_error_at_the_worst_angle"] <= 15
