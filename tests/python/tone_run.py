"""A run that needs no model. As a program, this is its voice: a tone whose length tells which text it is."""

import io
import json
import math
import subprocess
import sys
import threading
import wave
from array import array
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import BINARY, mishear

RATE = 16000
MODEL = "tone-listener-2"
CONDITIONS = ["clean", "white:30", "white:29", "white:10", "white:0"]
SPOKEN = [
    "前面的書店，今天沒有開。",
    "我的車停在銀行對面",
    "請問，車站怎麼走？",
    "沿著這條路一直走，過了第二個紅綠燈以後左轉，你會看到一間很大的麵包店，郵局就在它的後面。",
    "他的貓在睡覺",
    "明天早上要開會",
]
REFUSED = "這一句，聲音不肯說"
NOT_REACHED = "這一句還沒輪到"


def speak(text):
    if text not in SPOKEN:
        sys.exit("the voice has no tone for this text")
    # Long enough for the longest text, so that no take is misspoken.
    samples = array("h", (int(6000 * math.sin(n / 20)) for n in range(RATE // 2 * (12 + SPOKEN.index(text)))))
    sys.stdout.buffer.write(samples.tobytes())


class Recogniser(BaseHTTPRequestHandler):
    """Gets more characters wrong the more noise there is on the tone."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        with wave.open(io.BytesIO(body[body.index(b"RIFF") :])) as clip:
            samples = array("h", clip.readframes(clip.getnframes()))
        text = SPOKEN[round(2 * len(samples) / RATE) - 12]
        noise = sum(abs(samples[n - 1] - 2 * samples[n] + samples[n + 1]) for n in range(1000, 2000)) / 1000
        wrong = min(round(noise / 1500), 4)
        reply = json.dumps({"text": "喔" * wrong + text[wrong:].replace("，", "")}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


def make_sweep(folder):
    """Of 80 takes, 60 are scored, 10 fail and 10 are still to make. Writes page.html."""
    (folder / "sweep.txt").write_text("\n".join([*SPOKEN[:2], REFUSED, *SPOKEN[2:], NOT_REACHED]))
    for voice in ["low", "high"]:
        command = json.dumps([sys.executable, __file__])
        (folder / f"{voice}.toml").write_text(f'backend = "command"\ncommand = {command}\npcm_rate = {RATE}\n')
    with ThreadingHTTPServer(("127.0.0.1", 0), Recogniser) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        recogniser = ["--asr-url", f"http://127.0.0.1:{server.server_port}/v1", "--model", MODEL]
        options = ["--voice", "low.toml,high.toml", "--condition", ",".join(CONDITIONS), "--limit", "7"]
        done = subprocess.run([BINARY, "run", "sweep.txt", *recogniser, *options], cwd=folder, capture_output=True)
        server.shutdown()
    assert done.returncode == 1, done.stderr.decode()
    mishear(folder, "audit", "--html", "page.html", "--against", "cor-main")
    return folder


if __name__ == "__main__":
    speak(sys.stdin.read().strip())
