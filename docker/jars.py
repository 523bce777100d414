"""Apache Kafka's jars, fetched once by Maven, and the Java that runs them."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

POM = Path(__file__).with_name("pom.xml")
CACHE = Path(__file__).parents[1] / ".cache"
COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
OLDEST_JAVA = 17
INSTALL = {
    "apt-get": "apt-get update && apt-get install -y default-jdk-headless maven",
    "dnf": "dnf install -y java-21-openjdk-devel maven",
    "pacman": "pacman -S --noconfirm --needed jdk-openjdk maven",
    "apk": "apk add openjdk21 maven",
    "brew": "brew install maven && brew link --force openjdk",
}


@cache
def classpath() -> str:
    """The class path of the broker and of Kafka's Java client, installing what is missing."""
    jars = CACHE / f"kafka-{hashlib.sha256(POM.read_bytes()).hexdigest()[:12]}"
    if not _has_tools(needs_maven=not jars.exists()):
        _install_tools()
    if not jars.exists():
        _download(jars)
    return str(jars / "*")


def _has_tools(needs_maven: bool) -> bool:
    if not shutil.which("java") or (needs_maven and not shutil.which("mvn")):
        return False
    banner = subprocess.run(["java", "-version"], capture_output=True, text=True, check=False)
    version = re.search(r'version "(\d+)', banner.stderr)
    return version is not None and int(version[1]) >= OLDEST_JAVA


def _install_tools() -> None:
    need = f"Apache Kafka needs Java {OLDEST_JAVA} or later, and Maven."
    by_conda = f"conda install -c conda-forge 'openjdk>={OLDEST_JAVA}' maven"
    manager = next(filter(shutil.which, INSTALL), None)
    if manager is None:
        sys.exit(f"{need} Install them with:\n  {by_conda}")
    if manager != "brew" and os.geteuid() != 0:
        sys.exit(f"{need} Install them with:\n  sudo sh -c {shlex.quote(INSTALL[manager])}")
    print(f"{need} Running: {INSTALL[manager]}", file=sys.stderr)
    subprocess.run(["sh", "-c", INSTALL[manager]], stdout=sys.stderr, check=False)
    if not _has_tools(needs_maven=True):
        sys.exit(f"{need} {manager} did not provide them. Try:\n  {by_conda}")


def _download(jars: Path) -> None:
    print("Fetching Apache Kafka with Maven (45 MB, once)", file=sys.stderr)
    CACHE.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        partial = Path(scratch, "jars")
        maven = ["mvn", "-B", "-q", "-f", str(POM), COPY_JARS, f"-DoutputDirectory={partial}"]
        result = subprocess.run(maven, capture_output=True, text=True, check=False)
        if result.returncode:
            sys.exit(f"Maven could not fetch Apache Kafka:\n{result.stdout}{result.stderr}")
        if not jars.exists():  # another launcher may have finished first
            partial.rename(jars)
