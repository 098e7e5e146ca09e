"""A real Prometheus scrapes a sale, and is asked every query of the dashboard and the rules.

Run by `make test-monitoring`.
"""

import json
import os
import re
import subprocess
import urllib.parse
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest
import yaml

from harness import wait_until
from harness.sale import NO_QUEUE
from stack import ports
from stack.files import CHECKOUT
from stack.stack import SERVICES

FILES = CHECKOUT / "deploy/monitoring"
BIN = Path(os.environ["PROMETHEUS_BIN"])
RULES = [
    rule
    for group in yaml.safe_load((FILES / "alerts.yml").read_text())["groups"]
    for rule in group["rules"]
]
PANEL_QUERIES = [
    target["expr"].replace("$__rate_interval", "1m")
    for panel in json.loads((FILES / "dashboard.json").read_text())["panels"]
    for target in panel.get("targets", [])
]
SELECTOR = re.compile(r'\b(?:onsale_\w+|up)\b(?:\{(?:"[^"]*"|[^"}])*\})?')


class Prometheus:
    def __init__(self, port):
        self.port = port

    def get(self, path, **query):
        """Returns the answer's data, or None while the server is starting."""
        with closing(HTTPConnection(ports.HOST, self.port, timeout=30)) as client:
            try:
                client.request("GET", f"/api/v1/{path}?{urllib.parse.urlencode(query)}")
            except ConnectionRefusedError:
                return None
            reply = client.getresponse()
            body = reply.read()
        assert reply.status in (200, 503), (query, body)
        return json.loads(body)["data"] if reply.status == 200 else None

    def values(self, query):
        data = self.get("query", query=query) or {"result": []}
        return [each["value"][1] for each in data["result"] if each["value"][1] != "NaN"]

    def rules(self):
        return [rule for group in self.get("rules")["groups"] for rule in group["rules"]]


def pod_labels(name):
    pod = {"name": f"{name}-0", "label_app_kubernetes_io_name": name}
    pod |= {"container_port_name": "http", "phase": "Running"}
    return {f"__meta_kubernetes_pod_{label}": value for label, value in pod.items()}


def write_config(stack, folder):
    """Both example configurations, each with some of the services in place of its discovery."""
    config = yaml.safe_load((FILES / "prometheus.yml").read_text())
    [by_name] = config["scrape_configs"]
    by_pod = yaml.safe_load((FILES / "prometheus-kubernetes.yml").read_text())["scrape_configs"][0]
    names = by_name.pop("dns_sd_configs")[0]["names"]
    assert set(names) == set(SERVICES)
    del by_pod["kubernetes_sd_configs"]  # which Debian's Prometheus is built without

    def target(name, labels):
        return {"targets": [f"{ports.HOST}:{stack[name].port}"], "labels": labels}

    by_name["static_configs"] = [target(name, {"__meta_dns_name": name}) for name in names[:1]]
    by_pod["static_configs"] = [target(name, pod_labels(name)) for name in [*names[1:], "edge"]]
    config["scrape_configs"].append(by_pod | {"job_name": "pods"})
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config["rule_files"] = [str(FILES / name) for name in config["rule_files"]]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    return folder / "prometheus.yml"


@pytest.fixture(scope="module")
def prometheus(stack, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("prometheus"), ports.find_free()
    command = [
        BIN / "prometheus",
        f"--config.file={write_config(stack, folder)}",
        f"--storage.tsdb.path={folder / 'data'}",
        f"--web.listen-address={ports.HOST}:{port}",
    ]
    with subprocess.Popen(command) as process:
        try:
            server = Prometheus(port)
            wait_until(lambda: server.values("up") == ["1"] * len(SERVICES), timeout=60)
            yield server
        finally:
            process.kill()


def sell(stack, new_sale):
    """A sale with a line left over, a lost race, a payment too many, a mail and a scan."""
    sale = new_sale(queue={"maxActive": 2})
    winner, loser = sale.admit_many(2)
    for _ in range(3):
        sale.join(sale.buyer()).expect(200)
    order = sale.hold(winner, "A-1", email="ada@example.com").expect(201)
    sale.hold(loser, "A-1").expect(409)
    for _ in range(2):
        sale.pay(order).expect(200)
    assert sale.scan(sale.signed(order)["tickets"][0]["code"]) == "admitted"
    stack["booking-service"].client.get(f"/events/{sale.id}/availability").expect(200)
    return sale


def test_every_query_finds_its_series_in_a_sale(stack, new_sale, prometheus):
    stack["booking-service"].restart(ONSALE_AUDIT_SECONDS=1)
    sale = sell(stack, new_sale)
    for query, value in {
        f'onsale_event_places{{event="{sale.id}",status="sold"}}': "1",
        f'onsale_event_waiting{{event="{sale.id}"}}': "2",
        f'onsale_audit_problems{{event="{sale.id}"}}': "0",
        'onsale_holds_total{outcome="seat_unavailable"}': "1",
        "onsale_refunds_due": "1",
    }.items():
        wait_until(lambda q=query, v=value: prometheus.values(q) == [v], query, timeout=40)

    # A rule's own result is empty while all is well, so each series that it names is asked for.
    selectors = {
        selector
        for query in [*PANEL_QUERIES, *(rule["expr"] for rule in RULES)]
        for selector in SELECTOR.findall(query)
    }
    assert len(selectors) > len(RULES)
    for query in sorted(selectors):  # one slow scrape hides a target's series until the next
        wait_until(lambda q=query: prometheus.values(q), query)
    sell(stack, new_sale)  # a rate needs a series to grow after its first scrape
    for query in PANEL_QUERIES:
        wait_until(lambda q=query: prometheus.values(q), query)
    assert [rule["health"] for rule in prometheus.rules()] == ["ok"] * len(RULES)
    # Not even pending: most rules wait for longer than this test before they fire.
    # A busy machine alone sets off these two.
    alerts = 'ALERTS{alertname!~"OnsaleRequestsSlow|OnsaleReplicaBusy"}'
    wait_until(lambda: not prometheus.values(alerts), "every alert to be quiet", timeout=70)


def test_only_a_real_sales_double_payments_set_off_their_alert(stack, new_sale, prometheus):
    [rule] = (each for each in RULES if each["alert"] == "OnsalePaymentsBuyNothing")
    notices = "sum(onsale_payment_notices_total)"
    real = new_sale(queue=NO_QUEUE)

    def pay_over_and_over(sale):
        # Prometheus may still have the count from before an earlier test's restart.
        counts = stack["booking-service"].metrics().items()
        before = sum(n for name, n in counts if name.startswith("onsale_payment_notices_total"))
        wait_until(lambda: prometheus.values(f"{notices} == {before}"), "a fresh scrape")
        order = sale.buy(sale.buyer(), "A-1")
        for _ in range(20):
            assert sale.pay(order).expect(200)["outcome"] == "refundDue"
        wait_until(lambda: prometheus.values(f"{notices} >= {before} + 21"), "a scrape")

    pay_over_and_over(real.rehearsal())
    assert prometheus.values(rule["expr"]) == []
    pay_over_and_over(real)
    assert prometheus.values(rule["expr"])


def test_a_damaged_order_sets_off_its_alert(stack, db, new_sale, prometheus):
    stack["booking-service"].restart(ONSALE_AUDIT_SECONDS=1)
    sale = new_sale()
    order = sale.buy(sale.admit(), "A-1")

    db.execute("UPDATE order_lines SET price = 1 WHERE order_id = %s", [order["orderId"]])

    alert = f'ALERTS{{alertname="OnsaleAuditProblems",alertstate="firing",event="{sale.id}"}}'
    wait_until(lambda: prometheus.values(alert), timeout=40)


@pytest.mark.parametrize("service", sorted(SERVICES))
def test_promtool_finds_no_fault_with_the_metrics(stack, service):
    page = stack[service].client.get("/metrics").text

    subprocess.run([BIN / "promtool", "check", "metrics"], input=page, text=True, check=True)
