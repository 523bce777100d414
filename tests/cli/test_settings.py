import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from kakite.cli.main import COMMANDS, main


@pytest.fixture
def enrich(tmp_path):
    path = tmp_path / "in.jsonl"
    path.write_text('{"text": "", "toml": 1, "variable": 2, "flag": 3}')

    def enrich(*flags, toml="", **variables):
        (tmp_path / "kakite.toml").write_text(toml, encoding="utf-8")
        variables["KAKITE_CONFIG"] = str(tmp_path / "kakite.toml")
        return CliRunner().invoke(main, ["enrich", str(path), *flags], env=variables)

    return enrich


def test_flags_outrank_variables_which_outrank_the_file(enrich):
    def kept(*flags, **variables):
        result = enrich(*flags, toml='\ufeffkeep-field = "toml"', **variables)
        return list(json.loads(result.stdout))[:-1]

    assert kept(KAKITE_KEEP_FIELD="") == ["toml"]
    assert kept(KAKITE_KEEP_FIELD="text, variable") == ["text", "variable"]
    assert kept("--keep-field", "flag", KAKITE_KEEP_FIELD="variable") == ["flag"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (
            {"KAKITE_TEXT_FEILD": "a"},
            "KAKITE_TEXT_FEILD in the environment; did you mean KAKITE_TEXT_FIELD?",
        ),
        ({"toml": "modle = 'a'"}, "unknown setting modle"),
        ({"toml": "model = "}, "is not TOML"),
        ({"KAKITE_FORMAT": "xml"}, "--format: Input should be 'json'"),
        ({"KAKITE_ENCODING": "sjis2"}, "--encoding: sjis2 is unknown"),
    ],
)
def test_a_wrong_setting_is_named(enrich, given, message):
    result = enrich(**given)
    assert result.exit_code == 1
    assert message in result.stderr


def test_a_flag_that_does_not_repeat_is_refused_twice(enrich):
    result = enrich("--prior", "fixed", "--prior=auto")
    assert result.exit_code == 2
    assert "--prior can be given only once" in result.stderr
    assert enrich("--keep-field", "text", "--keep-field", "flag").exit_code == 0


def test_other_commands_settings_and_kubernetes_links_are_not_unknown(enrich):
    links = {"KAKITE_SERVICE_HOST": "127.0.0.1", "KAKITE_PORT_80_TCP_PROTO": "tcp"}
    assert (
        enrich(
            toml="output-topic = 'a'", KAKITE_WORKER_PORT="tcp://127.0.0.1:80", **links
        ).exit_code
        == 0
    )


def test_help_cuts_no_summary_short():
    assert "..." not in CliRunner().invoke(main, ["--help"]).output.partition("Commands:")[2]


def test_help_gives_a_commands_own_flags_before_those_of_kafka():
    shown = CliRunner().invoke(main, ["voices", "--help"]).output
    order = [
        "--audience TEXT",
        "--top N",
        "Reaching Kafka:",
        "--bootstrap-servers",
        "--config PATH",
    ]
    assert sorted(order, key=shown.index) == order
    assert "KAKITE_SASL_PASSWORD" in shown


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from kakite.cli.main import main; main(['--help'], standalone_mode=False);"
        "print({'numpy', 'kafka', 'sklearn', 'river', 'fugashi'} & set(sys.modules))"
    )
    shown = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert all(name in shown for name in COMMANDS)
    assert shown.endswith("set()\n")
