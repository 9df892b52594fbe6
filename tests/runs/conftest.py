"""Servers on loopback, as processes of their own."""

import socket
import subprocess
import sys

import pytest

from tests.support import free_port, wait_until


@pytest.fixture
def spawn():
    started = []

    def start(*arguments, **options):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        started.append(subprocess.Popen([sys.executable, *map(str, arguments)], **quiet, **options))
        return started[-1]

    yield start
    for process in reversed(started):
        process.kill()
        process.wait()


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


S3_SERVER = """
import sys
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import run_simple

s3 = DomainDispatcherApplication(create_backend_app)

def serve(request, respond):
    if "/as-in-oss/" in request["PATH_INFO"] and "HTTP_IF_NONE_MATCH" in request:
        respond("501 Not Implemented", [])
        return [b"<Error><Code>NotImplemented</Code><Message>If-None-Match</Message></Error>"]
    return s3(request, respond)

run_simple("127.0.0.1", int(sys.argv[1]), serve, threaded=True)
"""


@pytest.fixture
def bucket(spawn, monkeypatch):
    """The URL of an empty bucket on an S3 server. Its folder `as-in-oss` refuses conditional writes."""
    import s3fs

    port = free_port()
    spawn("-c", S3_SERVER, port)
    wait_until(lambda: answers(port))
    settings = {
        "ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "ACCESS_KEY_ID": "test",
        "SECRET_ACCESS_KEY": "test",
    }
    for name, setting in (
        settings | {"DEFAULT_REGION": "us-east-1", "EC2_METADATA_DISABLED": "true"}
    ).items():
        monkeypatch.setenv(f"AWS_{name}", setting)
    s3fs.S3FileSystem.clear_instance_cache()
    s3fs.S3FileSystem().mkdir("games")
    return "s3://games"


class Cluster:
    def __init__(self, spawn, folder):
        from distributed import Client

        port, self._spawn, self._folder, self.workers = free_port(), spawn, folder, []
        spawn("-m", "distributed.cli.dask_scheduler", *self._LOCAL, "--port", port)
        wait_until(lambda: answers(port))
        self.address = f"tcp://127.0.0.1:{port}"
        self.client = Client(self.address, set_as_default=False)

    _LOCAL = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")

    def add_workers(self, count):
        for _ in range(count):
            arguments = (
                "-m",
                "distributed.cli.dask_worker",
                self.address,
                *self._LOCAL,
                "--no-nanny",
                "--nthreads",
                1,
            )
            self.workers.append(self._spawn(*arguments, cwd=self._folder))
        self.client.wait_for_workers(len(self.workers), timeout=120)


@pytest.fixture
def cluster(spawn, tmp_path_factory):
    made = Cluster(spawn, tmp_path_factory.mktemp("workers"))
    yield made
    made.client.close()
