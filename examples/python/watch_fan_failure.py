#!/usr/bin/env python3
"""Stalls a fan in the running lab through the control API, and prints what follows."""

import json
import subprocess
import urllib.parse
import urllib.request
from typing import Any

status = subprocess.run(["isrsim", "status", "--json"], check=True, capture_output=True).stdout
web = urllib.parse.urlsplit(json.loads(status)["web"])
token = urllib.parse.parse_qs(web.query)["token"][0]
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def call(path: str, body: dict[str, str] | None = None) -> Any:
    """GETs a path, or POSTs the body to it."""
    request = urllib.request.Request(
        f"http://{web.netloc}{path}",
        data=None if body is None else json.dumps(body).encode(),
        headers={"Authorization": f"Bearer {token}", "Content-Type": "application/json"},
    )
    with opener.open(request) as answer:
        return json.load(answer)


last = call("/v1/events")[-1]["seq"]
call("/v1/faults", {"kind": "fan-stall", "target": "sw1/sfu8/fan3"})
call("/v1/advance", {"by": "1m"})

for event in call(f"/v1/events?after={last}"):
    print(event["severity"], event["source"], event["text"])
for name, reading in call("/v1/sensors?target=sw1/sfu8").items():
    print(name, reading["value"], reading["unit"], reading["state"])
