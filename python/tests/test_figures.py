"""The audit's figures, read back from their files."""

from pathlib import Path
from xml.etree import ElementTree

import pypdf
import pytest
import tones

import mishear

SVG = "{http://www.w3.org/2000/svg}"


def test_each_figure_is_one_column_wide_with_its_text_as_text_and_its_font_embedded():
    run = tones.run(tones.TEXTS[:2], condition=["clean", "white:20", "white:5"], name="a<b")
    run.audit(against="cor-main", by="voice", figures="figures")
    expected = {
        "histogram": "CER (standard@3), up to",
        "severity": "a<b",
        "causes": "homophone",
        "conditions": "white:20",
        "by": "tones",
        "curve-white-SNR": "clean",
    }
    assert {path.stem for path in Path("figures").iterdir()} == set(expected)
    for name, text in expected.items():
        drawing, (page,) = (
            ElementTree.parse(f"figures/{name}.svg").getroot(),
            pypdf.PdfReader(f"figures/{name}.pdf").pages,
        )
        assert (drawing.get("width"), page.mediabox.width) == ("216pt", 216)
        assert text in [each.text.strip() for each in drawing.iter(f"{SVG}text")] and text in page.extract_text()
        assert b"/FontFile2" in Path(f"figures/{name}.pdf").read_bytes()


def test_the_bars_are_as_tall_as_the_shares(pairs):
    drawing = ElementTree.fromstring(pairs.audit().figures["severity"].svg)
    heights = [int(bar.get("height")) for bar in drawing.iter(f"{SVG}rect") if bar.get("fill") == "#0072B2"]
    assert [3 * height / sum(heights) for height in heights] == pytest.approx([0, 0, 2, 1, 0], abs=0.01)


def test_a_character_that_no_font_has_is_warned_of(caplog):
    mishear.score([("書店", "書電")], name="\U0010fff0").audit(against="cor-main", figures="figures")
    assert "severity.pdf has boxes" in caplog.text


def test_an_audit_can_choose_a_condition_and_replaces_only_its_own_figures():
    run = tones.run(tones.TEXTS[:2], condition=["clean", "white:20"])
    assert [run.audit(figures="figures")["takes"], run.audit(condition="clean", figures="figures")["takes"]] == [4, 2]
    Path("figures/severity.svg").write_text("mine")
    with pytest.raises(mishear.ConflictError, match="severity.svg exists; pass `overwrite=True`"):
        run.audit(figures="figures")
    run.audit(figures="figures", overwrite=True)
    assert "<svg" in Path("figures/severity.svg").read_text()
