"""Builds the real Dockerfile with buildah and runs it on a real broker, with no Docker engine.

It needs root and takes minutes, so pytest runs it only by name.
docs/measurements/image.md has the command.
"""

import json
import os
import re
import shlex
import subprocess
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from benchmarks.traffic import Client
from docker.broker import HOST, Cluster, free_ports
from tests.waiting import until

ROOT = Path(__file__).parents[2]
# The image's files, read-only, with its command as process 1 under its own user.
# Docker and Kubernetes give every container a /dev/shm.
CONFINE = """root=$1 user=$2 folder=$3; shift 3
mount --bind -o ro "$root" "$root"
mount -t tmpfs shm "$root/dev/shm"
exec unshare --pid --kill-child --mount-proc --root="$root" --wd="$folder" \
    --setuid="${user%:*}" --setgid="${user#*:}" /usr/bin/env "$@"
"""


def buildah(*arguments, **options):
    command = ["buildah", "--storage-driver=vfs", *arguments]
    return subprocess.check_output(command, cwd=ROOT, text=True, **options).strip()


class Image:
    def __init__(self, container):
        self.container = container
        self.config = json.loads(buildah("inspect", container))["Docker"]["config"]
        self.root = buildah("mount", container)

    def command(self, *words, **variables):
        """The container shares this host's network, so it is told to keep to the loopback."""
        variables = {"KAKITE_HOST": HOST, "KAKITE_METRICS_HOST": HOST, **variables}
        place = self.root, self.config["User"], self.config["WorkingDir"] or "/"
        environment = [*self.config["Env"], *(f"{name}={variables[name]}" for name in variables)]
        return ["unshare", "--mount", "sh", "-ec", CONFINE, "-", *place, "-i", *environment, *words]

    def run(self, *words, **variables):
        return subprocess.run(self.command(*words, **variables), capture_output=True, text=True)

    @contextmanager
    def started(self, arguments, **variables):
        words = [*self.config["Entrypoint"], *(arguments or self.config["Cmd"])]
        with subprocess.Popen(self.command(*words, **variables)) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    psutil.Process(process.pid).children()[0].kill()


@contextmanager
def built(*flags):
    flags = [*flags, *shlex.split(os.environ.get("BUILD_FLAGS", ""))]
    recipe = ["--isolation=chroot", "--format=docker", "--file=docker/Dockerfile", "--quiet"]
    image = buildah("build", *recipe, *flags, ".").splitlines()[-1]
    container = buildah("from", image)
    try:
        print("size:", buildah("images", "--format={{.Size}}", image))
        yield Image(container)
    finally:
        buildah("rmi", "--force", image)


@pytest.fixture(scope="module")
def image():
    with built() as image:
        yield image


@pytest.fixture(scope="module")
def services():
    command = ["docker-compose", "--file=docker/compose.yaml", "--profile=monitoring", "config"]
    return json.loads(subprocess.check_output([*command, "--format=json"], cwd=ROOT))["services"]


@pytest.fixture
def cluster(services):
    """Apache Kafka with the compose file's settings and no others, moved to the loopback."""

    class Composed(Cluster):
        def _config(self, node):
            ports = dict(zip(("9092", "9093"), free_ports(2), strict=True))
            ports["19092"] = self.bootstrap_servers.partition(":")[2]
            return {"log.dirs": self._home / "data"} | {
                name.removeprefix("KAFKA_").lower().replace("_", "."): re.sub(
                    r"[\w.]*:(\d+)", lambda address: f"{HOST}:{ports[address[1]]}", value
                )
                for name, value in services["kafka"]["environment"].items()
            }

    with Composed() as running:
        yield running


def stop(process):
    """SIGTERM to process 1, as `docker stop` sends it. Gives the exit status."""
    psutil.Process(process.pid).children()[0].terminate()
    return process.wait(timeout=30)


def test_the_command_is_process_one_not_root_and_cannot_write(image):
    shown = image.run("sh", "-c", "echo $$ $(id -u); touch /tmp/x")
    assert shown.stdout.split() == ["1", "10001"]
    assert "Read-only file system" in shown.stderr


def test_every_module_imports_and_pip_is_gone(image):
    script = (
        "import importlib.util, kakite, pkgutil; assert not importlib.util.find_spec('pip'); "
        "[__import__(each.name) for each in pkgutil.walk_packages(kakite.__path__, 'kakite.') "
        "if not each.name.endswith(('.login.aws', '.login.kerberos', '.files.frames'))]"
    )
    shown = image.run("python", "-c", script)
    assert (shown.returncode, shown.stderr) == (0, "")


@pytest.mark.parametrize("model", ["reviews", "reviews-fast"])
def test_standard_input_is_enriched(image, model):
    command = ["kakite", "enrich", "--format=text", f"--model={model}"]
    record = json.loads(
        buildah(
            "run", "--isolation=chroot", image.container, "--", *command, input="温泉に満足です。"
        )
    )
    assert record["kakite"]["model"].rpartition("-")[0] == model
    assert record["kakite"]["gender"]["p"]


def test_a_misspelt_variable_is_named(image):
    shown = image.run("kakite", "run", KAKITE_INPUT_TOPICS="reviews")
    assert shown.returncode == 1
    assert "did you mean KAKITE_INPUT_TOPIC?" in shown.stderr


def test_the_compose_services_work_together_and_stop_cleanly(image, services, cluster):
    client = Client(cluster.bootstrap_servers)
    for topic in ("reviews", "reviews-enriched"):
        client.create(topic, 4)
    first_port, second_port, page = free_ports(3)
    kafka = {"KAKITE_BOOTSTRAP_SERVERS": cluster.bootstrap_servers}
    worker = services["worker"]["environment"] | kafka
    dashboard = services["dashboard"]["environment"] | kafka | {"KAKITE_PORT": page}
    kind, check = image.config["Healthcheck"]["Test"]
    assert kind == "CMD-SHELL"

    def healthy(port):
        return image.run("sh", "-c", check, KAKITE_METRICS_PORT=port).returncode == 0

    def fetch(port, path):
        with urllib.request.urlopen(f"http://{HOST}:{port}{path}") as answer:
            return answer.read().decode()

    def assigned(port, count):
        return re.search(rf"kakite_assigned_partitions{{.*}} {count}\.0", fetch(port, "/metrics"))

    assert not healthy(first_port)
    with (
        built("--target=traffic") as sample,
        sample.started(["--bootstrap-servers", cluster.bootstrap_servers]) as traffic,
        image.started((), **worker, KAKITE_METRICS_PORT=first_port) as first,
        image.started((), **worker, KAKITE_METRICS_PORT=second_port) as second,
        image.started(services["dashboard"]["command"], **dashboard) as shown,
    ):
        running = traffic, first, second, shown
        until(lambda: healthy(first_port) and healthy(second_port), *running)
        until(lambda: assigned(second_port, 2), *running)
        until(lambda: image.run("probe", str(page), "/").returncode == 0, *running)
        assert "status 404" in image.run("probe", str(first_port), "/nothing").stderr
        until(lambda: json.loads(fetch(page, "/api/view"))["entries"] > 6000, *running)
        assert stop(first) == 0
        until(lambda: assigned(second_port, 4), second)
        assert (stop(second), stop(shown)) == (0, 0)

    ids = [json.loads(record.value)["id"] for record in client.read("reviews-enriched")]
    assert len(ids) == len(set(ids)) > 6000
