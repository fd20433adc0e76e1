"""What of `compose.yaml` can be tried without Docker."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
import yaml

from ocrtriage.workers.broker.link import Broker

COMPOSE = yaml.safe_load((Path(__file__).parents[2] / "compose.yaml").read_text())
VARIABLES = {"RUN_AS": "1234:2345", "RUN_GROUPS": "2345 27 4000", "REDIS_PASSWORD": "abc"}
each_service = pytest.mark.parametrize("service", ["worker", "ocrtriage", "watch"])


def filled_in(text):
    """As Compose does it."""
    return re.sub(r"\$\$|\$\{(\w+)[^}]*\}", lambda found: VARIABLES[found[1]] if found[1] else "$", text)


def environment_of(service):
    return {name: filled_in(value) for name, value in COMPOSE["services"][service]["environment"].items()}


@each_service
def test_its_broker_is_accepted_on_a_network_that_is_private(service):
    assert str(Broker(environment_of(service)["OCRTRIAGE_BROKER"])) == "redis://redis:6379/0"
    assert COMPOSE["networks"]["default"] == {"internal": True}
    assert "networks" not in COMPOSE["services"][service]


def test_the_http_service_is_published_on_loopback_and_reaches_no_files_or_broker():
    serve = COMPOSE["services"]["serve"]
    assert [port.split(":")[0] for port in serve["ports"]] == ["127.0.0.1"]
    assert "volumes" not in serve and "default" not in serve["networks"]


@each_service
@pytest.mark.skipif(not shutil.which("setpriv") or os.geteuid() != 0, reason="a container starts as root")
def test_a_command_runs_as_the_user_with_all_of_their_groups(service):
    # Not below pytest's folder, which only this user may enter.
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "ocrtriage")
        program.write_text('#!/bin/sh\nid -u; id -G; grep CapEff /proc/self/status; printf "%s\\n" "$@"')
        for path in (program, program.parent):
            path.chmod(0o755)
        output = subprocess.check_output(
            [*map(filled_in, COMPOSE["services"][service]["entrypoint"]), "scan", "two words"],
            env=environment_of(service) | {"PATH": f"{folder}:/usr/bin:/bin"},
            text=True,
        )
    assert output.splitlines() == ["1234", "2345 27 4000", "CapEff:\t" + "0" * 16, "scan", "two words"]
