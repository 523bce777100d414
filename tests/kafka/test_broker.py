"""The launcher behind `make kafka`."""

import os
import socket
import subprocess
import sys

import pytest

from docker.broker import HOST, free_ports

LAUNCHER = [sys.executable, "-m", "docker.broker", "--port"]


def test_sigterm_ends_the_broker_and_deletes_its_data(tmp_path):
    [port] = free_ports(1)
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([*LAUNCHER, str(port)], stdout=subprocess.PIPE, env=environment) as kafka:
        try:
            assert f"ready on {HOST}:{port}".encode() in kafka.stdout.readline()
            socket.create_connection((HOST, port)).close()
            assert list(tmp_path.iterdir())
        finally:
            kafka.terminate()
    assert kafka.returncode == 0
    assert not list(tmp_path.iterdir())
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((HOST, port))


def test_a_port_in_use_is_named():
    with socket.create_server((HOST, 0)) as taken:
        port = str(taken.getsockname()[1])
        result = subprocess.run([*LAUNCHER, port], capture_output=True, text=True)
    assert result.returncode == 1
    assert f"Cannot listen on {HOST}:{port}" in result.stderr


def test_without_java_it_prints_the_command_that_installs_it(tmp_path):
    command = [*LAUNCHER, str(*free_ports(1))]
    result = subprocess.run(command, capture_output=True, text=True, env={"PATH": str(tmp_path)})
    assert result.returncode == 1
    assert "needs Java 17" in result.stderr
    assert "conda install" in result.stderr
