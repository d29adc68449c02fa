"""What the audit page shows of each take, and how it counts them."""

from pages import open_pairs
from playwright.sync_api import expect
from support import mishear, write_lines
from tone_run import REFUSED

TEXT, HEARD = "「前面」是書店，  對嗎？ OK!", "前面,是書電啊。嗎 ok"


def test_each_text_is_shown_whole_and_can_be_selected_or_copied(page, tmp_path):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    open_pairs(page, tmp_path, [{"text": TEXT, "asr_text": HEARD}])
    clipboard = "navigator.clipboard.readText()"
    page.locator("#rows .diff").select_text()
    page.keyboard.press("ControlOrMeta+c")
    assert page.evaluate(clipboard).strip() == f"{TEXT}\n{HEARD}"

    page.evaluate("navigator.clipboard.writeText('')")
    page.get_by_role("button", name="Copy").press("Enter")
    expect(page.get_by_role("button", name="Copy")).to_have_text("Copied")
    assert page.evaluate(clipboard) == f"{TEXT}\n{HEARD}"


def test_the_marks_are_the_counted_errors_in_line_and_the_key_has_their_colours(page, tmp_path):
    open_pairs(page, tmp_path, [{"text": "「前面」是書店，麵包很好吃", "asr_text": "啊前面是書電面包好吃"}])
    said, heard = page.locator("#rows del"), page.locator("#rows ins")
    expect(page.locator("#rows td").nth(2)).to_have_text("3")
    expect(said).to_have_text(["", "店", "很"])
    expect(heard).to_have_text(["啊", "電", ""])
    for above, below in zip(said.all(), heard.all(), strict=True):
        assert abs(above.bounding_box()["x"] - below.bounding_box()["x"]) < 1
    colour = "node => getComputedStyle(node).backgroundColor"
    expect(page.locator("#key")).to_be_visible()
    for mark, word in [(said.first, "said"), (heard.first, "heard in")]:
        swatch = page.locator("#key span", has_text=word).locator("i")
        assert swatch.evaluate(colour) == mark.evaluate(colour)


def test_a_failed_row_shows_its_text_its_number_and_its_reason(page, sweep):
    page.goto((sweep / "page.html").as_uri())
    failures = page.locator("section", has=page.get_by_role("heading", name="Failed, and not scored"))
    expect(failures.locator("tbody tr").first).to_contain_text(REFUSED)
    expect(failures.locator("tbody td").first).to_have_text("3")
    page.select_option("#severity", "failed")
    expect(page.locator("#status")).to_have_text("1 to 10 of 10")
    for shown in [REFUSED, "row 3", "the voice has no tone for this text"]:
        expect(page.locator("#rows tr").first).to_contain_text(shown)


def test_failed_takes_come_last_in_either_order_of_cer(page, sweep):
    page.goto((sweep / "page.html").as_uri())
    for _ in range(2):
        page.get_by_role("button", name="CER").click()
        page.click("#next")
        assert (
            page.locator("#rows tr").evaluate_all("all => all.map(row => row.className)") == [""] * 10 + ["failed"] * 10
        )


def test_scored_failed_and_unmade_takes_add_up_to_a_total_that_is_shown(page, sweep):
    page.goto((sweep / "page.html").as_uri())
    figure = page.locator("#figures > div", has_text="Takes")
    assert figure.inner_text().split("\n") == ["Takes scored", "60 of 80", "10 failed, 10 still to make"]
    expect(page.locator("#notes")).to_contain_text("80 takes in all: 60 scored")
    expect(page.locator("#notes")).to_contain_text("UNFINISHED")
    expect(page.locator("#notes")).to_contain_text("2 voices and 5 conditions together")


def test_linked_audio_plays_for_a_take_under_noise(page, sweep):
    page.goto((sweep / "page.html").as_uri())
    page.select_option("#condition", "white:10")
    page.get_by_role("button", name="Play").first.click()
    page.wait_for_function("() => document.getElementById('player').currentTime > 0")


def test_every_figure_of_several_runs_says_that_it_pools_them(page, tmp_path):
    for name, heard in [("a", "前面是書電"), ("b", "")]:
        write_lines(tmp_path / f"{name}.jsonl", [{"text": "前面是書店", "asr_text": heard}])
        mishear(tmp_path, "score", f"{name}.jsonl")
    mishear(tmp_path, "audit", "a", "b", "--html", "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    expect(page.locator("h1")).to_have_text("a and b pooled")
    # Their likeness keeps them apart.
    titles = page.locator("h2:not(#likeness h2)").all_inner_texts()
    assert [title.split(" (")[0] for title in titles if "a and b pooled" not in title] == [
        "By run",
        "Takes",
        "Provenance",
    ]
    expect(page.locator("#figures dt").first).to_have_text("Corpus CER, pooled")


def test_one_wrong_character_of_a_number_has_one_mark(page, tmp_path):
    open_pairs(page, tmp_path, [{"text": "七千零七十一點六", "asr_text": "七千零七十二點六"}])
    expect(page.locator("#rows td").nth(2)).to_have_text("1")
    expect(page.locator("#rows del")).to_have_text(["一"])
    expect(page.locator("#rows ins")).to_have_text(["二"])


def test_an_error_with_no_character_of_its_own_is_marked_after_the_number(page, tmp_path):
    open_pairs(page, tmp_path, [{"text": "共350元", "asr_text": "共三白五十元"}])
    expect(page.locator("#rows .line")).to_have_text(["共350元", "共三白五十元"])
    expect(page.locator("#rows ins")).to_have_text(["白"])
    assert page.locator("#rows del").evaluate("node => getComputedStyle(node, '::before').content") == '"百"'


def test_a_confusion_is_spelt_as_the_transcript_spells_it(page, tmp_path):
    open_pairs(page, tmp_path, [{"text": "有三個人", "asr_text": "有三億人"}])
    confusions = page.locator("section", has=page.get_by_role("heading", name="Commonest confusions"))
    expect(confusions.locator("tbody td").nth(1)).to_have_text("億")


def test_a_digit_is_not_marked_against_a_word_for_its_place(page, tmp_path):
    open_pairs(page, tmp_path, [{"text": "共1000元", "asr_text": "共一千零一元"}])
    expect(page.locator("#rows del")).to_have_text(["", ""])
    expect(page.locator("#rows ins")).to_have_text(["零", "一"])


def test_imported_pairs_keep_their_voice_and_condition_and_a_shorter_list_has_its_own_cer(page, tmp_path):
    takes = [("Mei", "street", "前面書電"), ("Wei", "office", "前面書店")]
    rows = [
        {"text": "前面書店", "asr_text": heard, "voice": voice, "condition": place} for voice, place, heard in takes
    ]
    open_pairs(page, tmp_path, rows)
    expect(page.locator("#setup")).to_contain_text("Mei, Wei")
    expect(page.locator("#listed")).to_be_hidden()
    page.select_option("#condition", "street")
    expect(page.locator("#rows td:first-child small")).to_have_text(["Mei · street"])
    expect(page.locator("#listed")).to_contain_text("(1): 0.250")
