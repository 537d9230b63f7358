import shutil
import socket
import sqlite3
import ssl
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import dask
import psutil
import pytest
from distributed import LocalCluster, Security

from evalkit.runs.cluster import SETTINGS, connect
from evalkit.support.shipped import PROMPTS
from tests.fake_llm import HANG, error, verdict
from tests.runs import shop
from tests.runs.shop import chat, number_in, results, score, summary, write_chats

PRICE = ["--price", "100,100"]


def graded(call):
    return verdict(call, 1 + number_in(call) % 5)


@contextmanager
def threads(**more):
    """A cluster whose workers are threads, which start quickly."""
    with (
        dask.config.set(SETTINGS),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=False,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            **more,
        ) as cluster,
    ):
        yield cluster


@pytest.fixture(scope="module")
def join():
    with threads(protocol="tcp") as cluster:
        yield ["--scheduler", cluster.scheduler_address, "--concurrency", 2]


def test_a_cluster_gives_the_same_results_and_uses_stored_replies(server, join):
    write_chats(*map(chat, range(30)))
    Path("own.py").write_text(
        "class R:\n name = 'own'\n def check(self, t): return t.id != 't3'\nRULES = [R()]"
    )
    Path("prompts").mkdir()
    prompt = Path(shutil.copy(PROMPTS / "judge-instructions.md", "prompts"))
    prompt.write_text(prompt.read_text() + "\nBe fair.")
    flags = ["--plugin", "own.py", "--prompts", "prompts"]
    server.handler, server.latency = graded, 0.005
    assert score(server, *join, *flags).exit_code == 0
    assert (server.count, summary()["usage"]["calls"]) == (30, 30)
    assert server.peak <= 2
    assert all("Be fair." in call.text for call in server.calls)
    on_cluster = results()
    for where in (join, []):
        score(server, *where, *flags)
        assert (server.count, summary()["usage"]["cached"], results()) == (30, 30, on_cluster)


@pytest.mark.parametrize(("budget", "status"), [(0.5, 3), (50, 0)])
def test_the_driver_hands_out_the_budget(server, join, budget, status):
    write_chats(*map(chat, range(30)))
    assert score(server, *join, *PRICE, "--budget", budget).exit_code == status
    assert 0.3 < summary()["usage"]["cost_usd"] <= budget
    errors = [each["dimensions"][0]["error"] for each in results()]
    assert errors.count(None) == server.count
    assert all(f"${budget} " in cause for cause in errors if cause)


def test_a_wrong_key_stops_a_cluster(server, join):
    server.handler = lambda call: error(401, code="invalid_api_key")
    done = score(server, *join)
    assert done.exit_code == 2
    assert "key" in done.stderr


def stored_replies():
    with closing(sqlite3.connect("run/run.db")) as database:
        return database.execute("SELECT count(*) FROM replies").fetchone()[0]


def test_a_killed_worker_loses_no_transcript(server):
    write_chats(*map(chat, range(30)))
    server.handler = lambda call: HANG if server.count == 12 else graded(call)
    process = shop.start(server, "--workers", 1, "--concurrency", 1, *PRICE, "--budget", 50)
    shop.wait_until(lambda: server.count == 12 and stored_replies() >= 8, process)
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children()]
    listening = [c for each in family for c in each.net_connections() if c.status == "LISTEN"]
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}
    next(each for each in family if "spawn_main" in " ".join(each.cmdline())).kill()
    _, errors = process.communicate()
    assert process.returncode == 0, errors
    assert "count as spent" in errors
    assert [each["dimensions"][0]["score"] for each in results()] == [1, 2, 3, 4, 5] * 6
    assert server.count <= 30 + 8


def test_a_started_cluster_lets_in_only_its_own_processes():
    with connect(1, None) as client:
        assert client.submit(sum, [1, 2]).result() == 3
        (worker,) = client.scheduler_info()["workers"].values()
        stranger = ssl.create_default_context()
        stranger.check_hostname, stranger.verify_mode = False, ssl.CERT_NONE
        for address in (client.scheduler.address, *client.nthreads(), worker["nanny"]):
            assert address.startswith("tls://127.0.0.1:")
            plain = socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2])), 30)
            with suppress(ssl.SSLError, ConnectionError), stranger.wrap_socket(plain) as wrapped:
                assert wrapped.recv(1) == b""  # Dask greets those that it lets in


def test_a_secured_cluster_is_joined_with_dasks_settings(server):
    security = Security.temporary()
    Path("cert.pem").write_text(security.tls_client_cert)
    Path("key.pem").write_text(security.tls_client_key)
    files = {"ca-file": "cert.pem", "client.cert": "cert.pem", "client.key": "key.pem"}
    with threads(protocol="tls", security=security) as cluster:
        refused = score(server, "--scheduler", cluster.scheduler_address)
        assert (refused.exit_code, server.count) == (2, 0)
        assert "distributed.comm.tls" in refused.stderr
        with dask.config.set({f"distributed.comm.tls.{k}": v for k, v in files.items()}):
            assert score(server, "--scheduler", cluster.scheduler_address).exit_code == 0
    assert server.count == len(results()) > 0
