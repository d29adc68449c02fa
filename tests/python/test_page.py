"""The audit page, in Chromium."""

import shutil

import pytest
from pages import open_pairs
from playwright.sync_api import expect
from support import HOSTILE, mishear, recorded_run, write_lines


def test_ten_thousand_takes_can_be_searched_sorted_and_filtered_by_keyboard(page, tmp_path):
    heard = ["前面是書店", "前面是書電", "錢面是書電"]
    rows = [{"id": f"row{n}", "text": "前面是書店", "asr_text": heard[n % 3]} for n in range(9999)]
    open_pairs(page, tmp_path, [*rows, {"id": "worst", "text": "你好", "asr_text": ""}], "--against", "cor-main")
    status, first = page.locator("#status"), page.locator("#rows tr").first
    expect(status).to_have_text("1 to 50 of 10,000")
    assert page.evaluate("document.querySelectorAll('*').length") < 3000
    expect(page.get_by_role("img").first).to_have_accessible_name(
        "pairs: perfect 33%, minor 0%, moderate 33%, major 33%, severe 0.0%. "
        "cor-main (published): perfect 15%, minor 32%, moderate 37%, major 15%, severe 2%"
    )

    page.keyboard.press("/")
    page.keyboard.type("row999")
    expect(status).to_have_text("1 to 10 of 10")
    page.keyboard.press("Tab")
    page.keyboard.type("major")
    expect(status).to_have_text("1 to 3 of 3")
    expect(first.locator("del")).to_have_text(["前", "店"])
    expect(first.locator("ins")).to_have_text(["錢", "電"])

    page.fill("#search", "")
    page.select_option("#severity", "")
    page.get_by_role("button", name="CER").press("Enter")
    expect(first).to_contain_text("worst")
    page.locator("#next").press("Enter")
    expect(status).to_have_text("51 to 100 of 10,000")


def test_hostile_text_stays_text(page, tmp_path):
    rows = [{"id": text, "text": text, "asr_text": text + "<img src=x>"} for text in HOSTILE]
    open_pairs(page, tmp_path, rows, "--by", "id", "--norm", "strict")
    expect(page.locator("#rows td:first-child")).to_have_text(HOSTILE)
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


def test_a_runs_name_is_whole_and_stays_text_in_a_charts_key(page, tmp_path):
    name = "<img src=x> & a name that is too long for a figure"
    write_lines(tmp_path / "pairs.jsonl", [{"text": "書店", "asr_text": "書電"}])
    mishear(tmp_path, "score", "pairs.jsonl", "--name", name)
    mishear(tmp_path, "audit", "--html", "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    expect(page.locator(".legend")).to_have_text([name, name])
    assert page.locator("img").count() == 0


def test_the_texts_have_their_languages_tag_and_fonts(page, tmp_path):
    open_pairs(page, tmp_path, [{"text": "書店", "asr_text": "書電"}])
    text = page.locator("#rows .line > div").first
    expect(text).to_have_attribute("lang", "zh-Hant")
    assert "Noto Sans CJK TC" in text.evaluate("node => getComputedStyle(node).fontFamily")


def test_it_follows_the_colour_scheme_and_fits_a_phone(page, tmp_path):
    open_pairs(page, tmp_path, [{"text": "前面是書店" * 20, "asr_text": "前面"}])
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.locator("#theme").press("Enter")
    assert page.evaluate(background) == light
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_audio_plays_linked_or_embedded(page, tmp_path):
    folder = tmp_path / "a #1 音"
    folder.mkdir()
    recorded_run(folder, [{"text": "前面是書店"}])
    mishear(folder, "audit", "--html", tmp_path / "pages/linked.html")
    mishear(folder, "audit", "--html", tmp_path / "pages/embedded.html", "--embed-audio")
    for name in ["linked", "embedded"]:
        page.goto((tmp_path / f"pages/{name}.html").as_uri())
        page.get_by_role("button", name="Play").press("Enter")
        page.wait_for_function("() => document.getElementById('player').currentTime > 0")
        shutil.rmtree(folder, ignore_errors=True)


def test_a_sweep_is_drawn_as_a_curve_and_filtered_by_condition(page, tmp_path):
    (tmp_path / "a.txt").write_text("前面是書店")
    mishear(tmp_path, "run", "a.txt", "--preset", "fast", "--condition", "clean,white:30,white:20,white:-20")
    mishear(tmp_path, "audit", "--html", "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    expect(page.locator("#setup dd").first).to_have_text("openai/whisper-base")
    points = page.locator(".chart circle")
    (mild, middle, harsh) = [[float(point.get_attribute(axis)) for axis in ["cx", "cy"]] for point in points.all()]
    assert harsh[0] - mild[0] == pytest.approx(5 * (middle[0] - mild[0]), abs=5)
    assert harsh[0] > mild[0] and harsh[1] < mild[1]
    page.select_option("#condition", "white:20")
    expect(page.locator("#status")).to_have_text("1 to 1 of 1")
