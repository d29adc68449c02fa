"""Two runs side by side, on the audit page."""

from pages import PHONE
from playwright.sync_api import expect
from support import mishear, write_lines


def test_a_page_of_two_runs_sets_them_side_by_side_and_a_page_of_one_does_not(page, tmp_path):
    real = "<img src=x>"
    for name, heard in [(real, "前面是書電"), ("synthetic", "前面書店")]:
        rows = [{"text": f"前面是書店{n}", "asr_text": f"{heard}{n}"} for n in range(30)]
        write_lines(tmp_path / "pairs.jsonl", rows)
        mishear(tmp_path, "score", "pairs.jsonl", "--name", name)
    mishear(tmp_path, "audit", "synthetic", "--html", "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    expect(page.get_by_role("link", name="Likeness")).to_be_hidden()

    mishear(tmp_path, "audit", real, "synthetic", "--html", "page.html")
    page.set_viewport_size(PHONE)
    page.reload()
    page.get_by_role("link", name="Likeness").click()
    expect(page.locator("#likeness tr", has_text="cause distance")).to_contain_text("differ")
    causes = page.locator("#likeness .card", has_text="Share of errors by cause")
    expect(causes.locator(".legend span")).to_have_text([real, "synthetic"])
    expect(causes.locator("svg")).to_contain_text("homophone")
    assert page.locator("img").count() == 0 and page.evaluate("document.documentElement.scrollWidth <= innerWidth")
