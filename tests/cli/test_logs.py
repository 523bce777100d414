import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

import pytest

from demo.reviews import stream_of
from kakite.sentences import SENTENCES, sentence
from tests.test_layers import SOURCE

KAKITE = [sys.executable, "-c", "from kakite.cli.main import main; main()"]


@pytest.fixture(scope="module")
def enrich(tmp_path_factory):
    """Its prior moves, and it lacks a field whose name would clear a screen."""
    folder = tmp_path_factory.mktemp("logs")
    lines = (json.dumps({"text": each["text"], "sex": "male"}) for each in stream_of(1200))
    (folder / "in.jsonl").write_text("\n".join(lines))
    flags = ["--model=reviews-fast", "--label-field=gender=sex", "--key-field=\x1b[2J"]

    def enrich(*more, terminal):
        screen, stderr = pty.openpty() if terminal else os.pipe()
        command = [*KAKITE, "enrich", "in.jsonl", "--output=out.jsonl", *flags, *more]
        with subprocess.Popen(command, cwd=folder, stderr=stderr) as process:
            os.close(stderr)
            shown = b""
            with (
                os.fdopen(screen, "rb", buffering=0) as file,
                suppress(OSError),
            ):  # a terminal hangs up
                while piece := file.read(4096):
                    shown += piece
        assert process.returncode == 0, shown
        return shown.decode().splitlines()

    return enrich


def test_a_terminal_gets_sentences_and_no_routine(enrich):
    lines = enrich(terminal=True)
    assert all(re.fullmatch(r"Warning: in\.jsonl: [^{\x1b]+\.", line) for line in lines)
    assert re.search(r"After \d+ texts, the domain is shifted \(they read unlike.*adapt", lines[0])
    assert r"--key-field: no record has the field \x1b[2J" in lines[-1]


def test_a_pipe_gets_json_and_either_can_be_forced(enrich):
    def messages(lines):
        return [json.loads(line)["message"] for line in lines]

    piped = messages(enrich(terminal=False))
    assert "prior rebalanced" in piped
    assert messages(enrich("--log-format=json", terminal=True)) == piped
    text = enrich("--log-format=text", "--log-level=info", terminal=False)
    assert len(text) == len(piped)
    assert re.search(r"the prior of gender is female \d+%, male \d+%\.", "\n".join(text))


def test_each_sentence_is_for_a_line_that_is_logged_and_uses_its_details():
    sources = [path.read_text("utf-8") for path in SOURCE.rglob("*.py")]
    for message, form in SENTENCES.items():
        call = re.compile(rf'log(\.\w+)?\(\s*([\w.]+, )?"{message}"')
        loggers = list(filter(call.search, sources))
        assert loggers, message
        for detail in re.findall(r"{(\w+)}", form):
            assert all(f'"{detail}":' in source for source in loggers), (message, detail)


@pytest.mark.parametrize(
    ("message", "details", "shown"),
    [
        ("stopped", {}, "Stopped."),
        ("3 records lack the field {a}", {"records": 3}, "3 records lack the field {a}."),
        ("a.csv:3: did you mean b?", {}, "a.csv:3: did you mean b?"),
        ("assigned", {"offsets": {"in[0]": 1200}}, "Reading from these offsets: in[0]: 1200."),
        ("reconnecting", {"attempt": 2}, "Reconnecting (attempt: 2)."),
    ],
)
def test_any_line_makes_a_sentence(message, details, shown):
    assert sentence(message, details) == shown
