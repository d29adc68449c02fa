"""What the noise costs a model, on the audit page."""

from pages import PHONE
from playwright.sync_api import expect
from support import HOSTILE, mishear, write_lines


def test_the_answers_that_flipped_are_shown_as_text(page, tmp_path):
    rows = [{"id": text, "text": "前面是書店", "asr_text": "前面是書電", "label": text} for text in HOSTILE]
    write_lines(tmp_path / "pairs.jsonl", rows)
    write_lines(
        tmp_path / "p.jsonl", [{"id": text, "clean_prediction": text, "prediction": "<img src=x>"} for text in HOSTILE]
    )
    mishear(tmp_path, "score", "pairs.jsonl")
    mishear(tmp_path, "audit", "--html", "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    expect(page.get_by_role("link", name="Accuracy")).to_be_hidden()

    mishear(
        tmp_path, "eval", "--label-column", "label", "--predictions", "p.jsonl", "--by", "id", "--html", "page.html"
    )
    page.set_viewport_size(PHONE)
    page.reload()
    page.get_by_role("link", name="Accuracy").click()
    first = page.locator("#accuracy .flipped").first
    expect(first).to_contain_text("ASR: <img src=x>")
    expect(first.locator("del, ins")).to_have_text(["店", "電"])
    expect(page.locator("#accuracy table").first).to_contain_text("drop100.00")
    assert page.locator("img").count() == 0 and page.evaluate("document.documentElement.scrollWidth <= innerWidth")
