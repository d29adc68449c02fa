"""`Run.evaluate`."""

import json
import random
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest

import mishear

RIGHT = {"id": ["a", "b", "c"], "clean_prediction": [10, 2, 10], "prediction": [10, 2, 10]}


def test_a_table_of_predictions_is_scored_and_compared(pairs, folder):
    worse = pairs.evaluate("floor", pd.DataFrame(RIGHT | {"prediction": [10, None, 3]}), name="small", by="floor")
    assert (worse.clean_accuracy, worse.asr_accuracy, worse.drop) == (1, pytest.approx(1 / 3), pytest.approx(2 / 3))
    assert worse["asr_replies"]["unparsable"] == 1 and "accuracy-by" in worse.figures
    assert r"\label{tab:pairs-eval-severity}" in worse.to_latex("severity")

    both = worse.compare(pairs.evaluate("floor", RIGHT, name="large"))
    assert both.difference == pytest.approx(2 / 3) and "large" in both.figures["accuracy-models"].svg
    with pytest.raises(mishear.InputError, match="one run, label column and metric"):
        worse.compare(pairs.evaluate("floor", RIGHT, metric="f1"))

    pairs.audit(html="page.html", evaluations=[worse])
    assert "answered by small" in (folder / "page.html").read_text()
    with pytest.raises(mishear.InputError, match="`label_column=` one of"):
        pairs.evaluate("storey", RIGHT)


def test_f1_is_that_of_torchmetrics_with_a_han_character_for_a_token():
    from torchmetrics.functional.text import squad

    def f1(answer, labels):
        target = {"id": "1", "answers": {"text": [" ".join(label) for label in labels]}}
        return float(squad({"id": "1", "prediction_text": " ".join(answer)}, target)["f1"]) / 100

    generator = random.Random(0)

    def text():
        return (
            "".join(generator.choices("山水火木天地人口日月,!", k=generator.randint(0, 8)))
            + "中文"[generator.random() < 0.5]
        )

    rows = [{"id": n, "text": f"第{n}", "asr_text": f"第{n}", "answers": [text(), text()]} for n in range(300)]
    answers = [{"id": n, "clean_prediction": "", "prediction": text()} for n in range(300)]
    evaluation = mishear.score(rows).evaluate("answers", answers, metric="f1")
    ours = {int(flip["id"]): flip["asr_score"] for flip in evaluation["flipped"]}
    theirs = [f1(answer["prediction"], row["answers"]) for row, answer in zip(rows, answers, strict=True)]
    assert len(set(theirs)) > 20 and [ours.get(n, 0) for n in range(300)] == pytest.approx(theirs, abs=1e-6)
    assert evaluation.asr_accuracy == pytest.approx(sum(theirs) / 300)


def test_a_chat_model_is_asked_once_for_each_prompt(pairs):
    asked = []

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"][0]["content"])
            self.send_response(200)
            self.end_headers()
            self.wfile.write(
                json.dumps({"choices": [{"message": {"content": "10" if "書店" in asked[-1] else "2"}}]}).encode()
            )

    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        chat = mishear.Chat(f"http://127.0.0.1:{server.server_port}/v1", "mock", "幾樓？{text}", jobs=1)
        assert pairs.count_requests("floor", chat, limit=1)["requests"] == 2 and not asked
        evaluation = pairs.evaluate("floor", chat)
        server.shutdown()
    assert asked[:2] == ["幾樓？前面是書店", "幾樓？前面是書電"] and evaluation.drop == pytest.approx(1 / 3)
    assert pairs.count_requests("floor", chat)["requests"] == 0
    evaluation.save_predictions("saved.jsonl")
    assert pairs.evaluate("floor", "saved.jsonl")["flipped"] == evaluation["flipped"]


def test_dictionaries_of_answers_split_the_drop_and_go_into_one_table(pairs):
    right = {"a": "10", "b": "2", "c": "10"}
    split = pairs.evaluate("floor", right | {"a": "0", "b": "0"}, clean=right, control=right | {"a": "0"}, name="bert")
    assert [split[name] for name in ("drop", "form_drop", "mishearing_drop")] == pytest.approx([2 / 3, 1 / 3, 1 / 3])
    assert [answer["asr_answer"] for answer in split["answers"]] == ["0", "0", "10"]

    worded = {id: f"3樓不對，是<{floor}>" for id, floor in right.items()}
    summary = mishear.Summary([split, pairs.evaluate("floor", worded, answer_pattern="<(.+)>", name="wordy")])
    assert [each["asr_accuracy"] for each in summary["evaluations"]] == pytest.approx([1 / 3, 1])
    assert "wordy" in summary.to_markdown("results") and "bert" in summary.figures["accuracy-runs"].svg


def test_a_prompt_may_have_a_system_message_and_several_turns(pairs):
    turns = [{"role": "user", "content": "幾樓？"}, {"role": "assistant", "content": "請說"}]
    chat = mishear.Chat(
        "http://127.0.0.1:1/v1", "m", [*turns, {"role": "user", "content": "{text}"}], system="只答數字"
    )
    prompt = pairs.count_requests("floor", chat)["first_prompt"]
    places = [prompt.index(words) for words in ("只答數字", "幾樓？", "請說", "前面是書店")]
    assert places == sorted(places)
