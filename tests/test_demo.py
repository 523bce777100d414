import subprocess
import sys

from demo.reviews import REVIEWS


def test_the_demo_shows_every_sample_and_leaves_nothing_behind(pytestconfig, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    shown = subprocess.check_output(
        [sys.executable, "-m", "demo"], cwd=pytestconfig.rootpath, text=True
    )
    assert all(f"{review['id']}  {review['text']}" in shown for review in REVIEWS)
    assert "cannot tell (not_japanese)" in shown
    assert list(tmp_path.iterdir()) == []


def test_the_practice_survey_never_replaces_a_real_one(pytestconfig, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    command = [sys.executable, "-m", "demo.survey"]
    assert [subprocess.call(command, cwd=tmp_path) for _ in range(2)] == [0, 0]
    (tmp_path / "survey.csv").write_text("mine")
    assert subprocess.call(command, cwd=tmp_path) == 1
    assert (tmp_path / "survey.csv").read_text() == "mine"
