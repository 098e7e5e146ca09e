"""The manifests' commands and environments sell a ticket. Run by `make test-kubernetes`."""

import json
import os
import shutil
import signal
import tempfile
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import psycopg
import pytest

from harness import unique, wait_until
from harness.board import wait_for_board
from harness.client import Client
from harness.faults import crashes_in, errors_in
from harness.live_stack import LiveStack
from harness.mail import Inbox, body_of
from harness.manifests import Manifests
from harness.pods import Node
from harness.sale import Sale
from harness.signer import Signer
from stack.ports import HOST
from stack.stack import NEED_THE_SCHEMA, SERVICES, STORES

DEPLOYMENTS = (*SERVICES, "edge", "console")
# What docs/operating/kubernetes.md says that the Secret must have.
KEYS = ("ONSALE_SECRET_KEY", "ONSALE_JWT_SECRET", "ONSALE_ADMIN_KEY", "ONSALE_WEBHOOK_SECRET")
STORE_URLS = ("ONSALE_POSTGRES_URL", "ONSALE_REDIS_URL", "ONSALE_SMTP_URL")
JOINS_PER_ADDRESS = 3
AN_INGRESS_POD = "10.244.1.7"


@pytest.fixture(scope="module")
def stores(request):
    folder = Path(tempfile.mkdtemp(prefix="onsale-test-"))
    live = LiveStack(folder, request.config.getoption("--bin-dir"), names=STORES)
    try:
        live.up()
        yield live
    finally:
        live.down()
        shutil.rmtree(folder)


def secret_for(manifests, stores):
    """The overlay's own keys or an operator's, with the test's stores and an empty database."""
    urls = {name: stores.settings[name] for name in STORE_URLS}
    with psycopg.connect(urls["ONSALE_POSTGRES_URL"], autocommit=True) as db:
        db.execute(f'CREATE DATABASE "onsale_{manifests.namespace}"')
    urls["ONSALE_POSTGRES_URL"] += f"_{manifests.namespace}"
    if not manifests["Secret"]:
        return {name: stores.settings[name] for name in KEYS} | urls
    own = manifests.secret()
    [settings] = (each for name, each in manifests["ConfigMap"].items() if "settings" in name)
    brokers = "//" + settings["data"]["ONSALE_KAFKA_BROKERS"]
    for url in map(urlsplit, [brokers, *(own[name] for name in STORE_URLS)]):
        assert manifests.behind(url.hostname, url.port) == (url.hostname, url.port)
    return own | urls


@pytest.fixture(scope="module", params=["production", "dev"])
def node(request, stores):
    manifests = Manifests(request.param)
    node = Node(Path(tempfile.mkdtemp(prefix="onsale-test-")), stores.bin_dir, manifests)
    secret = secret_for(manifests, stores)
    for name in (*DEPLOYMENTS, "migrate", "onsalectl"):
        environment = manifests.environment(name, secret)
        if "ONSALE_KAFKA_BROKERS" in environment:
            environment["ONSALE_KAFKA_BROKERS"] = stores.settings["ONSALE_KAFKA_BROKERS"]
            environment["ONSALE_KAFKA_REPLICAS"] = "1"  # it has one broker
        if name in ("edge", "queue-service"):
            environment["ONSALE_TRUSTED_PROXIES"] += ",127.0.0.1"  # where every pod is here
        if name == "queue-service":
            environment["ONSALE_JOINS_PER_ADDRESS"] = str(JOINS_PER_ADDRESS)
        environment["ONSALE_BEACON_RELAYS"] = "none"  # no test calls a stranger's server
        node.add(name, environment)
    try:
        for name in DEPLOYMENTS:
            node.pods[name].launch()
        wait_for_the_schema(node)
        yield node
        if request.param == "production":  # dev drains alike, and it takes ten seconds
            stop_as_a_kubelet_does([node.pods[name] for name in DEPLOYMENTS])
    finally:
        node.kill_all()
    if not request.session.testsfailed:
        shutil.rmtree(node.root)


def wait_for_the_schema(node):
    for pod in (node.pods[name] for name in NEED_THE_SCHEMA):
        pod.wait_for(lambda pod=pod: "migrate" in pod.process.log.read_text())
        assert (pod.probe("livenessProbe"), pod.answers()) == (200, False)
    node.pods["migrate"].run_to_its_end()
    for pod in (node.pods[name] for name in DEPLOYMENTS):
        pod.wait_for(pod.answers)


def stop_as_a_kubelet_does(pods):
    for pod in pods:
        pod.process.send(signal.SIGTERM)
    for pod in pods:
        assert pod.process.wait_until_gone(pod.spec["terminationGracePeriodSeconds"]), pod.name
        log = pod.process.log.read_text()
        assert pod.process.child.wait() == 0, log
        assert not crashes_in(log) + errors_in(log, [])


@pytest.fixture(scope="module")
def public(node):
    """A client of whatever the Ingress leads to. dev has none, and forwards a port to the edge."""
    if not node.manifests["Ingress"]:
        return Client(node.dial("edge", 8080))
    name, port = node.manifests.behind_the_ingress()
    return Client(node.pods[name].reached_from_outside(port))


class Installation(dict):
    """As much of a LiveStack as a Sale needs, with the operator's requests through the console."""

    def __init__(self, node):
        super().__init__(edge=SimpleNamespace(client=node.pods["console"].client))
        self.settings = node.pods["booking-service"].environment
        self.signer = Signer(self.settings)


@pytest.fixture
def sale(node):
    return Sale(Installation(node))


def test_every_probe_is_answered_by_an_ordinary_user(node):
    for pod in (node.pods[name] for name in DEPLOYMENTS):
        assert (pod.probe("livenessProbe"), pod.probe("readinessProbe")) == (200, 200), pod.name
        assert os.stat(f"/proc/{pod.process.pid}").st_uid != 0


def test_prometheus_finds_each_service_where_its_annotation_says(node):
    for pod in (node.pods[name] for name in SERVICES):
        port = pod.workload["spec"]["template"]["metadata"]["annotations"]["prometheus.io/port"]
        assert "onsale_" in Client(pod.reached_from_outside(int(port))).get("/metrics").text


def test_a_ticket_is_sold_and_mailed(node, stores, sale, public):
    buyer = sale.buyer()
    sale.join(buyer, via=public).expect(200)
    wait_until(lambda: sale.poll(buyer, via=public).expect(200)["state"] == "admitted")
    order = sale.hold(buyer, "A-1", email=f"{unique('fan')}@example.com", via=public).expect(201)
    assert sale.pay(order, via=public).expect(200) == {"outcome": "applied"}

    [mail] = Inbox(stores).wait_for(order)

    assert node.pods["email-service"].environment["ONSALE_PUBLIC_URL"] in body_of(mail)
    assert all(ticket["code"] for ticket in sale.read(order)["tickets"])
    sale.assert_sound(applied=1)


def test_the_way_in_shows_nothing_of_the_operators(node, sale, public):
    key = node.pods["booking-service"].environment["ONSALE_ADMIN_KEY"]

    def status(client, path):
        with closing(HTTPConnection(HOST, client.port, timeout=30)) as connection:
            connection.request("GET", path, headers={"Authorization": f"Bearer {key}"})
            return connection.getresponse().status

    for path in (sale.admin_path, "/console/"):
        assert status(node.pods["console"].client, path) == 200
    for path in (sale.admin_path, "/console/", "/metrics", "/healthz", "/readyz"):
        assert status(public, path) == 404
    assert status(public, "/") == status(public, "/console/door.html") == 200
    assert node.pods["console"].environment["ONSALE_LISTEN"].startswith("127.0.0.1:")


def test_the_board_comes_through_the_way_in(sale, public):
    assert wait_for_board(public, sale)["serverTime"]


def test_limits_by_address_see_the_visitor_behind_the_ingress(sale, public):
    def join_from(address):
        headers = {"X-Forwarded-For": f"{address}, {AN_INGRESS_POD}"}
        return sale.join(sale.buyer(), via=public, headers=headers).status

    assert 429 in [join_from("203.0.113.1") for _ in range(3 * JOINS_PER_ADDRESS)]
    assert join_from("203.0.113.2") == 200


def test_the_doctor_lacks_nothing_in_its_pod(node, sale, public):
    pod = node.pods["onsalectl"]
    pod.environment["ONSALE_PUBLIC_URL"] = f"http://{HOST}:{public.port}"
    sale.buy(sale.admit(), "A-1")  # or the audit has nothing to check

    output = pod.execute("onsalectl", "doctor", sale.id, "--json")

    findings = json.loads(output)["findings"]
    lacking = {each["check"] for each in findings if each["status"] in ("unchecked", "failed")}
    assert lacking <= {"secrets.scanner"}, output  # production's Secret need not have that key


def test_replicas_stay_in_service_without_their_stores_and_serve_stale(node, stores, sale, public):
    pods = [node.pods[name] for name in ("queue-service", "booking-service")]
    page = public.get(f"/events/{sale.id}").expect(200)

    with stores["postgres"].frozen(), stores["redis"].frozen():
        wait_until(lambda: all(pod.client.get("/readyz").status == 503 for pod in pods))
        assert [pod.answers() for pod in pods] == [True, True]
        assert pods[1].client.get(f"/events/{sale.id}").expect(200)["name"] == page["name"]

    for pod in (node.pods[name] for name in SERVICES):
        pod.wait_for(lambda pod=pod: pod.client.get("/readyz").status == 200)
