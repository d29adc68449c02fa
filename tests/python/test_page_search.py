"""Finding takes on the audit page, and coming back to them."""

import pytest
from pages import listed_ids, open_pairs
from playwright.sync_api import expect
from tone_run import REFUSED

# Each of two spellings must find a row that has only the other.
SPELLINGS = {
    "punctuation": [
        ("你好，世界", "你好世界"),
        ("「甲」、乙…丙", "甲乙丙"),
        ("new york", "New-York"),
        ("丁～戊", "丁 戊"),
    ],
    "script": [
        *[
            ("為", "爲"),
            ("台灣", "臺灣"),
            ("臺北", "台北"),
            ("麵包", "面包"),
            ("頭髮", "头发"),
            ("裡", "裏"),
            ("峰", "峯"),
        ],
        *[("看著", "看着"), ("乾淨", "干净"), ("瞭解", "了解"), ("回覆", "回复"), ("甚麼", "什么"), ("帳號", "账号")],
        *[("衛生", "衞生"), ("說", "説"), ("線", "綫"), ("憑藉", "凭借"), ("鐘", "钟"), ("鍾", "锺"), ("鮟鱇", "𩽾𩾌")],
    ],
    "width": [
        ("5", "５"),
        ("abc", "ＡＢＣ"),
        ("カ", "ｶ"),
        ("kg", "㎏"),
        ("樂", "\uf914"),
        ("é", "e\u0301"),
        ("ΟΣΑ", "οσα"),
    ],
}


@pytest.mark.parametrize("kind", SPELLINGS)
@pytest.mark.parametrize("side", [0, 1])
def test_search_finds_a_row_by_another_spelling(page, tmp_path, kind, side):
    pairs = [(pair[side], pair[1 - side]) for pair in SPELLINGS[kind]]
    rows = [{"id": "x" * n, "text": f"起{shown}止", "asr_text": "無"} for n, (shown, _) in enumerate(pairs, 1)]
    rows += [{"id": "y" * n, "text": "無", "asr_text": f"起{shown}止"} for n, (shown, _) in enumerate(pairs, 1)]
    open_pairs(page, tmp_path, [*rows, {"id": "z", "text": "起止", "asr_text": "無"}])
    missed = []
    for n, (_, query) in enumerate(pairs, 1):
        page.fill("#search", query)
        found = listed_ids(page)
        if not {"x" * n, "y" * n} <= set(found) or "z" in found:
            missed.append((query, found))
    assert missed == []


def test_search_finds_part_of_a_phrase_and_punctuation_alone_but_nothing_across_two_texts(page, tmp_path):
    rows = [{"id": "a", "text": "乾隆的著作？", "asr_text": "千龍"}, {"id": "b", "text": "書店", "asr_text": "書電"}]
    open_pairs(page, tmp_path, rows)
    for query, ids in [("乾", ["a"]), ("的著", ["a"]), ("?", ["a"]), ("！", []), ("店書", []), (" ", ["a", "b"])]:
        page.fill("#search", query)
        assert listed_ids(page) == ids, query


def test_search_finds_a_failed_row_and_what_is_shown_beside_the_texts(page, sweep):
    page.goto((sweep / "page.html").as_uri())
    for query, takes in [
        (REFUSED.replace("，", ""), 10),
        ("row 3", 10),
        ("no tone", 10),
        ("white:29", 14),
        ("high", 35),
    ]:
        page.fill("#search", query)
        expect(page.locator("#status")).to_have_text(f"1 to {takes} of {takes}")


def view(page):
    controls = page.locator("#filters input, #filters select").evaluate_all("all => all.map(each => each.value)")
    return controls, page.inner_text("#status"), page.inner_text("[aria-sort]"), page.locator("#rows").text_content()


def test_the_list_agrees_with_its_controls_after_back_forward_and_reload(page, sweep):
    (sweep / "other.html").write_text("<p>Another page")
    page.goto((sweep / "other.html").as_uri())
    page.goto((sweep / "page.html").as_uri())
    page.fill("#search", "的")
    page.select_option("#severity", "perfect")
    page.select_option("#voice", "low")
    expect(page.locator("#status")).to_have_text("1 to 12 of 12")
    before = view(page)
    page.go_back()
    page.go_forward()
    assert view(page) == before
    page.reload()
    assert view(page) == before


def test_the_order_and_the_page_come_back_too(page, sweep):
    page.goto((sweep / "page.html").as_uri())
    page.get_by_role("button", name="CER").click()
    page.click("#next")
    before = view(page)
    page.goto("about:blank")
    page.go_back()
    assert view(page) == before


def test_back_and_forward_over_the_pages_own_links_keep_the_list_and_its_controls_together(page, sweep):
    page.goto((sweep / "page.html").as_uri())
    page.fill("#search", "的")
    first = view(page)
    page.get_by_role("link", name="Takes").click()
    assert view(page) == first
    page.fill("#search", "車")
    page.select_option("#condition", "white:0")
    second = view(page)
    for move, wanted in [(page.go_back, first), (page.go_forward, second)]:
        move()
        expect(page.locator("#status")).to_have_text(wanted[1])
        assert view(page) == wanted
