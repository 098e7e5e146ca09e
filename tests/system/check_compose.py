"""`make test-compose`: Compose reads the files, and the programs' --help judges the result."""

import json
import os
import re
import subprocess

import pytest

from harness.dockerfile import instructions
from stack.files import CHECKOUT
from stack.stack import NEED_THE_SCHEMA, SERVICES

FOLDER = CHECKOUT / "deploy/docker"
REAL = ["compose.yaml"]
TRIAL = [*REAL, "compose.trial.yaml"]
ONE_OFF = ("migrate", "onsalectl")


def compose_config(files, secrets):
    command = [os.environ["DOCKER_COMPOSE"], "--env-file", os.devnull, "--profile", "tools"]
    command += [f"--file={FOLDER / name}" for name in files]
    return subprocess.run(
        [*command, "config", "--format=json"],
        env=secrets,
        capture_output=True,
        text=True,
        check=False,
    )


def new_secrets():
    lines = subprocess.check_output([CHECKOUT / "deploy/examples/new-secrets.sh"], text=True)
    return dict(line.split("=", 1) for line in lines.splitlines())


def services_of(files):
    result = compose_config(files, new_secrets())
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["services"]


@pytest.fixture(scope="module", params=[REAL, TRIAL], ids=["real", "trial"])
def services(request):
    return services_of(request.param)


@pytest.mark.parametrize("name", sorted(new_secrets().keys() - {"ONSALE_SCANNER_KEY"}))
def test_no_secret_has_a_default(name):
    result = compose_config(TRIAL, new_secrets() | {name: ""})
    assert result.returncode != 0
    assert name in result.stderr


def test_only_a_trial_gives_tickets_away():
    def provider(files):
        return services_of(files)["booking-service"]["environment"].get("ONSALE_PAYMENT_PROVIDER")

    assert (provider(REAL), provider(TRIAL)) == (None, "demo")


def test_only_the_edges_and_the_trials_mail_are_published_and_on_loopback(services):
    published = {name: each["ports"] for name, each in services.items() if "ports" in each}
    assert published.keys() - {"mailpit"} == {"edge", "admin-edge"}
    assert {port["host_ip"] for ports in published.values() for port in ports} == {"127.0.0.1"}
    assert "ONSALE_EDGE_ADMIN" not in services["edge"]["environment"]


def test_each_server_has_a_health_check_and_waits_for_what_it_needs(services):
    for name in services.keys() - ONE_OFF:
        assert services[name]["healthcheck"]["test"], name
        waits = {on: how["condition"] for on, how in services[name].get("depends_on", {}).items()}
        if name in NEED_THE_SCHEMA:
            assert waits.pop("migrate") == "service_completed_successfully"
        assert set(waits.values()) <= {"service_healthy"}
        values = " ".join(filter(None, services[name].get("environment", {}).values()))
        assert set(re.findall(r"([a-z-]+):\d", values)) & services.keys() <= {name, *waits}


def test_no_log_grows_without_end():
    assert {each["logging"]["driver"] for each in services_of(REAL).values()} == {"local"}


def test_the_doctor_sees_every_setting_of_the_services(services):
    for name in SERVICES:
        assert services[name]["environment"].items() <= services["onsalectl"]["environment"].items()


def test_the_images_are_the_dockerfiles(services):
    stages = {
        rest.split()[-1] for word, rest in instructions(FOLDER / "Dockerfile") if word == "FROM"
    }
    builds = {each["image"]: each["build"] for each in services.values() if "build" in each}
    assert builds.keys() == {e["image"] for e in services.values() if "onsale" in e["image"]}
    for build in builds.values():
        assert build["target"] in stages
        assert (FOLDER / "Dockerfile").samefile(f"{build['context']}/{build['dockerfile']}")


@pytest.mark.parametrize("name", [*SERVICES, "migrate", "edge", "admin-edge"])
def test_a_program_gets_what_it_requires_and_nothing_that_it_does_not_read(request, services, name):
    program, *arguments = services[name].get("command") or ["onsale-edge"]
    bin_dir = request.config.getoption("--bin-dir")
    usage = subprocess.check_output([bin_dir / program, *arguments, "--help"], text=True)
    required = set(re.findall(r"(?m)^  (ONSALE_\w+).*(?:\n {6}.*)?\(required\)", usage))
    assert required
    assert required <= services[name]["environment"].keys() <= set(re.findall(r"ONSALE_\w+", usage))
