import json
import os
import subprocess
import sys
import zipfile


def test_a_wheel_built_from_the_source_archive_holds_all_that_kakite_needs(pytestconfig, tmp_path):
    root = pytestconfig.rootpath
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "-o", tmp_path, root], check=True
    )
    [wheel] = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    data = [path for path in (root / "stream").rglob("*.*") if path.suffix not in (".py", ".pyc")]
    assert all((site / path.relative_to(root / "stream")).exists() for path in data)

    script = (
        "import json, kakite;"
        "records = [kakite.Enricher(name).enrich('満足') for name in ('reviews', 'reviews-fast')];"
        "print(json.dumps([kakite.__file__, [record['kakite']['model'] for record in records]]))"
    )
    environment = os.environ | {"PYTHONPATH": str(site)}
    shown = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    location, models = json.loads(shown)
    assert location.startswith(str(site))
    assert [model.rpartition("-")[0] for model in models] == ["reviews", "reviews-fast"]
