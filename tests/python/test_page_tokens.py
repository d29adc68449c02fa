"""What the audit page shows of a take's tokens and alternatives."""

import json
import wave

from playwright.sync_api import expect
from support import mishear, write_lines

REPLY = {
    "text": "𠀀面是<b>電",
    "tokens": [
        {"text": "𠀀面", "logprob": 0, "start": 0, "end": 1},
        {"text": "是<b>", "logprob": -0.1, "start": 1, "end": 2.5},
        {"text": "電", "logprob": -2, "start": 2.5, "end": 9},
    ],
    "alternatives": [{"text": "𠀀面是<b>店", "score": -0.25}, {"text": "𠀀面是<b>電", "score": -0.5}],
}


def test_characters_are_shaded_by_doubt_and_play_from_their_time_and_alternatives_are_listed(page, tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as clip:
        clip.setparams((1, 2, 16000, 0, "NONE", ""))
        clip.writeframes(b"\x00\x10\x00\xf0" * 80000)
    write_lines(tmp_path / "a.jsonl", [{"text": "𠀀面是<b>店", "audio": "a.wav"}])
    write_lines(tmp_path / "reply.json", [REPLY])
    (tmp_path / "r.toml").write_text(
        f'backend = "command"\nformat = "json"\ncommand = {json.dumps(["cat", "reply.json"])}'
    )
    mishear(tmp_path, "run", "a.jsonl", "--asr", "r.toml", "--tokens", "--alternatives", 2)
    mishear(tmp_path, "audit", "--html", "page.html")
    page.goto((tmp_path / "page.html").as_uri())

    characters = page.locator("#rows .token")
    expect(characters).to_have_text(list(REPLY["text"]))
    shade = "node => +getComputedStyle(node).backgroundColor.match(/([\\d.]+)\\)$/)[1]"
    sure, fairly, unsure = (characters.nth(index).evaluate(shade) for index in [1, 2, 6])
    assert sure == 0 < fairly < unsure
    assert abs(characters.last.bounding_box()["x"] - page.locator("#rows .diff ins").bounding_box()["x"]) < 1

    page.evaluate("player.addEventListener('seeking', () => (window.startedAt ??= player.currentTime))")
    characters.last.click()
    expect(page.get_by_role("button", name="Play or stop")).to_have_text("Stop")
    page.wait_for_function("() => window.startedAt !== undefined && player.played.length > 0")
    assert abs(page.evaluate("startedAt") - 2.5) < 0.05

    page.get_by_text("2 alternatives").click()
    listed = page.locator(".alternatives li")
    expect(listed).to_have_text(
        ["𠀀面是<b>店score -0.250 · 0 errors", "𠀀面是<b>電score -0.500 · 1 error · the transcript"]
    )
