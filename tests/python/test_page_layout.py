"""Where things are on the audit page, on a phone and on a desktop."""

from itertools import combinations

import pytest
from pages import DESKTOP, PHONE, in_sight, open_evaluation, open_pairs, text_boxes
from playwright.sync_api import expect
from tone_run import MODEL


def open_sweep(page, sweep, size):
    page.set_viewport_size(size)
    page.goto((sweep / "page.html").as_uri())


@pytest.mark.parametrize("width", [320, 360, 600, 850, 1280])
def test_a_takes_texts_and_play_button_fit_the_screen(page, sweep, width):
    open_sweep(page, sweep, {"width": width, "height": 640})
    page.fill("#search", "紅綠燈")
    row = page.locator("#rows tr").first
    row.evaluate("row => scrollBy(0, row.getBoundingClientRect().top - 100)")
    assert in_sight(row.locator(".diff")) and in_sight(row.get_by_role("button", name="Play"))
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_long_unbroken_text_wraps_on_a_phone(page, tmp_path):
    page.set_viewport_size(PHONE)
    open_pairs(page, tmp_path, [{"id": "i" * 99, "text": "w" * 99 + "." * 99 + "好", "asr_text": "w" * 99 + "好"}])
    assert max(box["right"] for box in text_boxes(page.locator("#rows"))) <= PHONE["width"]
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


@pytest.mark.parametrize("width", [320, 360, 480, 520, 1020, 1280])
def test_no_labels_of_a_chart_overlap_or_are_too_small_to_read(page, sweep, width):
    open_sweep(page, sweep, {"width": width, "height": 640})
    expect(page.get_by_role("img")).to_have_count(3)
    for chart in page.get_by_role("img").all():
        boxes = text_boxes(chart)
        overlaps = [
            (a["text"], b["text"])
            for a, b in combinations(boxes, 2)
            if min(a["right"], b["right"]) > max(a["left"], b["left"])
            and min(a["bottom"], b["bottom"]) > max(a["top"], b["top"])
        ]
        assert overlaps == []
        assert all(box["height"] >= 12 and box["left"] >= 0 and box["right"] <= width for box in boxes)


@pytest.mark.parametrize("size", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_paging_shows_the_focus_and_the_first_take(page, sweep, size):
    open_sweep(page, sweep, size)
    for button, status in [("#next", "51 to"), ("#previous", "1 to 50")]:
        page.locator("#rows tr").last.scroll_into_view_if_needed()
        page.locator(button).press("Enter")
        expect(page.locator("#status")).to_contain_text(status)
        assert in_sight(page.locator(":focus")) and in_sight(page.locator("#rows td").first)


def test_the_pager_never_covers_the_focus(page, sweep):
    open_sweep(page, sweep, PHONE)
    page.locator("#rows button").nth(20).focus()
    for _ in range(20):
        page.keyboard.press("Shift+Tab")
        assert in_sight(page.locator(":focus"))


@pytest.mark.parametrize("size", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_the_model_and_the_voices_are_on_the_first_screen(page, sweep, size):
    open_sweep(page, sweep, size)
    assert in_sight(page.get_by_text(MODEL).first) and in_sight(page.get_by_text("high, low").first)


@pytest.mark.parametrize("size", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_the_table_by_condition_is_the_first(page, sweep, size):
    open_sweep(page, sweep, size)
    first = min(page.locator("h2").all(), key=lambda title: title.bounding_box()["y"])
    expect(first).to_contain_text("By condition")


def test_no_table_is_cut_off(page, tmp_path):
    open_evaluation(page, tmp_path, "--by", "voice")
    for width in [360, 1024, 1280]:
        page.set_viewport_size({"width": width, "height": 640})
        page.wait_for_function(
            "() => [...document.querySelectorAll('.scroll')].every(box => box.scrollWidth <= box.clientWidth)",
            timeout=5000,
        )
        assert max(box["right"] for box in text_boxes(page.locator("#accuracy"))) <= width
        # Only where a row has become a block does each cell need its heading.
        cell = page.locator("#breakdowns tbody td").nth(1)
        heading = cell.evaluate("node => getComputedStyle(node, '::before').content")
        assert ("takes" in heading) == (width == 360)


def test_bars_are_drawn_in_print_and_in_forced_colours(page, sweep):
    open_sweep(page, sweep, DESKTOP)
    in_a_table, ours, theirs = [page.locator(bar).first for bar in [".bar i", ".fill-first", ".fill-second"]]
    page.emulate_media(media="print")
    expect(in_a_table).to_have_css("print-color-adjust", "exact")
    expect(ours).to_be_visible()
    page.emulate_media(media="screen", forced_colors="active")
    ink = page.evaluate("getComputedStyle(document.body).color")
    expect(in_a_table).to_have_css("background-color", ink)
    expect(ours).to_have_css("fill", ink)
    expect(theirs).to_have_css("stroke", ink)
    expect(theirs).not_to_have_css("fill", ink)


def test_every_part_of_a_chart_follows_the_colour_scheme(page, sweep):
    open_sweep(page, sweep, DESKTOP)
    parts = page.locator(".chart svg *")
    paints = "parts => parts.map(part => getComputedStyle(part)).map(style => style.fill + style.stroke)"
    light = parts.evaluate_all(paints)
    page.emulate_media(color_scheme="dark")
    assert light and all(a != b for a, b in zip(light, parts.evaluate_all(paints), strict=True))


def test_bars_lie_down_when_the_window_narrows_and_keep_their_values(page, sweep):
    open_sweep(page, sweep, DESKTOP)
    chart = page.get_by_role("img").first
    lines_up = """side => {
        const bars = [...document.querySelector('.chart').querySelectorAll('rect')];
        return bars.length === 10 && new Set(bars.map(bar => Math.round(bar.getBoundingClientRect()[side]))).size === 1;
    }"""
    shares = ["60%", "7%", "7%", "17%", "10%", "15%", "32%", "37%", "15%", "2%"]
    for size, side in [(DESKTOP, "bottom"), (PHONE, "left")]:
        page.set_viewport_size(size)
        page.wait_for_function(lines_up, arg=side, timeout=5000)
        texts = [box["text"].strip() for box in text_boxes(chart)]
        assert sorted(text for text in texts if text.endswith("%")) == sorted(shares)


def test_the_charts_say_what_they_pool_and_the_curve_has_its_unit(page, sweep):
    open_sweep(page, sweep, DESKTOP)
    expect(page.locator("#charts h2").first).to_have_text(
        "Share of takes by severity, 2 voices and 5 conditions pooled"
    )
    expect(page.locator("#charts .axis")).to_have_text("white:SNR (dB)")
