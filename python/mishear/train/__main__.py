"""`python -m mishear.train`, which also runs under `accelerate launch`."""

from __future__ import annotations

import argparse
import logging
import os
import sys
from dataclasses import fields
from typing import Any

import mishear

from . import Settings, train


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m mishear.train",
        description="Fine-tune a language model on COR's curriculum. The same command resumes.",
    )
    parser.add_argument("data", help="the folder that `mishear cor generate` wrote")
    parser.add_argument("--model", required=True, help="a chat model: a hub name or a folder")
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the adapters")
    parser.add_argument("--db", default="mishear.db", metavar="FILE", help="the database with these runs")
    parser.add_argument("--asr", metavar="RUN", help="mix in the transcripts of this run of train.jsonl")
    parser.add_argument("--predict", nargs="+", default=[], metavar="RUN", help="answer these runs at the end")
    for setting in fields(Settings):
        options: dict[str, Any] = dict(setting.metadata, default=setting.default)
        if isinstance(setting.default, tuple):
            options |= {"nargs": "+", "metavar": "N"}
        elif setting.default is None or isinstance(setting.default, bool):
            options["action"] = "store_true" if setting.default is False else argparse.BooleanOptionalAction
        else:
            options |= {
                "type": type(setting.default),
                "metavar": "N",
                "help": options["help"] + " (default: %(default)s)",
            }
        parser.add_argument("--" + setting.name.replace("_", "-"), **options)
    return parser


def main() -> int:
    given = parser().parse_args()
    given.steps, given.validate = tuple(given.steps), tuple(given.validate)
    logger = logging.getLogger("mishear")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
    try:
        settings = Settings(**{setting.name: getattr(given, setting.name) for setting in fields(Settings)})
        asr = mishear.open(given.db, given.asr) if given.asr else None
        predict = [mishear.open(given.db, name) for name in given.predict]
        train(given.data, given.model, given.out, settings, asr=asr, predict=predict)
    except mishear.Error as error:
        logger.error("error: %s", error)
        return 2
    except KeyboardInterrupt:
        logger.error("interrupted; the same command goes on from the last checkpoint")
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
