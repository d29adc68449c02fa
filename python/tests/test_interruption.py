"""Ctrl-C, progress, and other threads while Rust works."""

import http.server
import json
import signal
import threading

import pytest
import tones

import mishear

ROWS = [{"id": number, "text": tones.TEXTS[number % 2]} for number in range(40)]


@pytest.fixture(autouse=True)
def ctrl_c_is_heard():
    """A process that a shell starts in the background ignores it."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_within_the_recogniser_stops_the_run_and_the_same_call_resumes_it():
    calls = []

    def listen(samples):
        calls.append(1)
        if len(calls) == 4:
            signal.raise_signal(signal.SIGINT)
        return tones.hear(samples)

    with pytest.raises(KeyboardInterrupt):
        tones.run(ROWS, listen)
    stopped = mishear.open()
    assert (len(calls), stopped.scored, stopped.failed, stopped.pending) == (4, 3, 0, 37)
    resumed = tones.run(ROWS, listen)
    # One call was interrupted, and one showed that the function is still the same.
    assert (len(calls), resumed.scored) == (42, 40)
    assert resumed.to_arrow().equals(tones.run(ROWS, db="unbroken.db").to_arrow())


def test_ctrl_c_is_heard_while_rust_works_and_the_takes_in_hand_are_saved():
    """The recogniser is a server on another Python thread, which could not answer if the GIL were held."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(self.rfile.read(int(self.headers["Content-Length"])))
            if len(requests) == 3:
                signal.raise_signal(signal.SIGINT)
                threading.Event().wait(1)
            reply = json.dumps({"text": "書店"}).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        options = {"asr": None, "asr_url": f"http://127.0.0.1:{server.server_port}/v1", "model": "any"}
        with pytest.raises(KeyboardInterrupt):
            tones.run(ROWS, **options)
        assert 3 <= mishear.open().scored == len(requests) < 40
        assert tones.run(ROWS, **options).scored == len(requests) == 40
        server.shutdown()


def test_progress_shows_unless_it_is_turned_off(capsys):
    tones.run(tones.TEXTS[:2], progress=True)
    shown = capsys.readouterr().err
    assert "2/2" in shown and "CER 0.143" in shown
    tones.run(tones.TEXTS[:3])
    assert capsys.readouterr().err == ""
