"""What the noise costs a model, on the audit page."""

from pages import PHONE, open_evaluation
from playwright.sync_api import expect
from support import HOSTILE, ROOT, mishear, write_lines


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


def test_every_flipped_answer_can_be_reached_and_has_its_texts_as_the_model_got_them(page, tmp_path):
    open_evaluation(page, tmp_path)
    flips, more = page.locator("#accuracy .flipped"), page.get_by_role("button", name="Show 20 more")
    expect(flips).to_have_count(100)
    more.press("Enter")
    expect(flips).to_have_count(120)
    expect(more).to_be_hidden()
    expect(flips.nth(100)).to_be_focused()
    expect(flips.first.locator(".line")).to_have_text(["「書店」在第0號，OK？", "書電在第0號 ok"])


def test_a_filtered_page_names_its_filter_and_all_of_it_is_of_those_takes(page, tmp_path):
    open_evaluation(page, tmp_path, "--condition", "white:0")
    expect(page.locator("header")).to_contain_text("Only condition white:0")
    expect(page.locator("#figures")).to_contain_text("120 of 120")
    expect(page.locator("#status")).to_have_text("1 to 50 of 120")
    titles = page.locator(".card > h2").all_inner_texts()
    with_no_rate = {"Takes", "Provenance"}
    assert len(titles) > 10 and {title for title in titles if "condition white:0" not in title} <= with_no_rate


def test_no_path_of_the_machine_is_in_the_page(page, tmp_path, sweep):
    open_evaluation(page, tmp_path)
    assert str(tmp_path) not in (tmp_path / "page.html").read_text()
    # The voice is a command, with this folder in its arguments.
    assert str(ROOT) not in (sweep / "page.html").read_text()
