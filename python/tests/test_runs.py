"""What can be asked of a stored run, and the package's errors."""

import inspect
import json
import re
import subprocess
import sys
from pathlib import Path

import lxml.html
import numpy as np
import pytest
import scipy.stats
import tones

import mishear
from mishear import _native, _options


def command(*arguments):
    return subprocess.run([Path(sys.executable).with_name("mishear"), *arguments], capture_output=True, text=True)


def test_the_installed_command_and_the_package_give_one_audit(pairs):
    audit = pairs.audit(by=["floor", "severity"], against="cor-main")
    printed = command("audit", "--by", "floor,severity", "--against", "cor-main", "--json")
    assert json.loads(printed.stdout) == audit.to_dict()
    assert audit.cer == pairs.cer == 4 / 15
    assert [group["values"][0] for group in audit["groups"]] == ["2", "10", "10"]
    assert command("audit", "nothing").returncode == 2
    assert command("--version").stdout.split()[:2] == ["mishear", mishear.__version__]


def test_a_list_of_options_may_be_any_iterable():
    run = tones.run(tones.TEXTS[:1], condition=(f"white:{snr}" for snr in np.array([30, 40])), seed=np.int64(1))
    assert [take.condition for take in run.takes()] == ["white:30", "white:40"]


def test_tables_are_picked_by_name(pairs):
    assert re.findall(r"label{(.*)}", pairs.audit().to_latex("severity")) == ["tab:pairs-severity"]
    with pytest.raises(mishear.InputError, match="no table .sev., only rate, severity"):
        pairs.audit().to_markdown("sev")


def test_the_p_value_is_that_of_scipys_permutation_test():
    errors = np.random.default_rng(0).integers(0, 4, (2, 60))
    errors[1, :12] += 1
    texts = [f"{number}號書店在前面左邊" for number in range(60)]
    first, second = (
        mishear.score(texts, [text + "啊" * n for text, n in zip(texts, row, strict=True)]) for row in errors
    )
    expected = scipy.stats.permutation_test(
        (errors[1] - errors[0],), np.sum, permutation_type="samples", n_resamples=50_000, random_state=0
    )
    comparison = first.compare(second)
    assert 0.02 < expected.pvalue < 0.9 and comparison.p_value == pytest.approx(expected.pvalue, abs=0.02)
    assert comparison.difference == pytest.approx(second.cer - first.cer)


def test_an_export_has_the_takes_or_their_errors(pairs):
    assert pairs.export("some.csv", where="floor=10") == 2
    assert list(pairs.to_pandas(errors=True).said) == ["店", "店", "買", "西"]
    with pytest.raises(mishear.ConflictError, match="overwrite=True"):
        pairs.export("some.csv")


def test_simulate_learns_from_a_run_a_name_or_a_file(pairs):
    options = {"repeats": 20, "seed": 1}
    runs = [
        mishear.simulate(["左邊是書店"], pairs, name="run", save="errors.model", **options),
        mishear.simulate(["左邊是書店"], "pairs", name="name", **options),
        mishear.simulate(["左邊是書店"], "errors.model", db="other.db", **options),
    ]
    drawn = [[take.asr_text for take in run.takes()] for run in runs]
    assert drawn[0] == drawn[1] == drawn[2] and len(drawn[0]) == 20 and "左邊是書電" in drawn[0]
    assert "simulated" in runs[0].audit().figures["histogram"].svg


def test_users_text_stays_text_in_a_notebook():
    hostile = "<script>x</script><img src=x>$a$"
    run = mishear.score([{"id": hostile, "text": hostile, "asr_text": hostile + "啊"}], name=hostile)
    for shown in run.audit(by="id", norm="strict"), run.compare(run), run.takes()[0]:
        page = lxml.html.fromstring(shown._repr_html_())
        assert not page.xpath("//script | //img[@src='x']") and hostile in page.text_content()
        assert not any("$a$" in text for text in page.itertext())


def test_a_take_shows_its_errors_and_plays_its_audio():
    page = lxml.html.fromstring(tones.run(tones.TEXTS[:1]).takes()[0]._repr_html_())
    assert page.xpath("//mark/text()") == ["店", "電"]
    assert page.xpath("//audio[@controls]/@src")[0].startswith("data:audio/wav;base64,UklGR")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda _: mishear.open("absent.db"), mishear.DatabaseError, "no database.*mishear.run"),
        (lambda _: mishear.open(name="absent"), mishear.InputError, "only .'pairs'."),
        (lambda _: mishear.run("absent.csv"), mishear.FileError, "absent.csv"),
        (lambda _: mishear.run(["書店"], preset="slow"), mishear.InputError, "preset.*`reference` or `fast`"),
        (lambda _: mishear.run(["書店"], seed=-1), mishear.InputError, "seed.*-1"),
        (lambda _: mishear.run(["書店"], conditions=["clean"]), TypeError, "'conditions'"),
        (lambda _: mishear.score([("書店", "書電")], name="pairs"), mishear.ConflictError, "`update=`"),
        (lambda run: run.takes(min_cer=float("nan")), mishear.InputError, "min_cer"),
        (lambda run: run.to_pandas(severty="minor"), TypeError, "'severty'"),
        (lambda run: run.audit(by="nothing"), mishear.InputError, "no column"),
        (lambda run: run.compare(mishear.score([("甲", "乙")], db="b.db")), mishear.InputError, "mishear merge"),
    ],
)
def test_a_mistake_raises_the_right_exception_and_names_a_keyword(pairs, call, error, message):
    with pytest.raises(error, match=message):
        call(pairs)


def test_each_option_that_the_library_names_is_a_keyword():
    calls = [mishear.run, mishear.score, mishear.simulate, mishear.Run.compare, mishear.Run.export]
    calls += [mishear.Run.evaluate, mishear.Chat, mishear.calibrate, mishear.reproduce]
    keywords = {name for call in calls for name in inspect.signature(call).parameters}
    keywords |= {*_options.Reading.__annotations__, *_options.Selection.__annotations__, "mishear.run"}
    keywords |= {*_options.Questions.__annotations__}
    # The package has no workers or merging.
    options = [keyword for name, keyword in _native.remedies() if not re.match("`(Worker|Merge)", name)]
    named = {option.strip("`").partition("=")[0] for option in options}
    assert len(options) > 40 and named - keywords == set()
