"""How long does a prompt wait for the hook: with a long past, with none, and with a server?"""

import itertools
import json
from pathlib import Path

from .. import product, workload
from ..lab import Lab
from ..product import BATCH, Stillso
from ..report import Report, ratio, timings_table
from ..timing import Probe, compare, timed
from ..workload import USER
from .server import serving

PROJECT = "shop"


def store(lab: Lab, turns: int) -> Path:
    def fill(home: Path) -> None:
        with Stillso(lab, home) as stillso:
            for at in range(0, turns, BATCH):
                messages = [workload.turn(number) for number in range(at, min(at + BATCH, turns))]
                stillso.call("append", user=USER, project=PROJECT, session=f"s{at}", messages=messages, extract=False)
            stillso.expect(messages=turns)

    return lab.store(f"stillso-project-{turns}", fill)


def prompts(lab: Lab, home: Path, **settings: str) -> Probe:
    numbers = itertools.count()

    def prompt() -> bool:
        text = workload.turn(2 * next(numbers))["content"]
        event = {"hook_event_name": "UserPromptSubmit", "session_id": "now", "cwd": str(home), "prompt": text}
        flags = ("--user", USER, "--project", PROJECT)
        return "systemMessage" not in product.command(lab, home, "hook", *flags, stdin=json.dumps(event), **settings)

    return lambda: timed(product.ended_cpu_seconds, prompt)


def run(lab: Lab) -> Report:
    turns = lab.size(20_000)
    none, many, remote = "No stored turns", f"{turns:,} stored turns", "No stored turns, on a server on loopback"
    with serving(lab) as server:
        reach = {"STILLSO_STORE": f"http://127.0.0.1:{server.port}", "STILLSO_KEY": server.key("acme")}
        probes = {
            none: prompts(lab, lab.folder()),
            many: prompts(lab, lab.copy(store(lab, turns))),
            remote: prompts(lab, lab.folder(), **reach),
        }
        timings = compare(probes, lab.calls(100))
    targets = [
        ratio(f"The hook with {many} ÷ with none", timings[many], timings[none], "at most", 2),
        ratio("The hook on a server ÷ on a local store", timings[remote], timings[none], "at most", 1),
    ]
    targets[1].by_cpu = None
    return Report([timings_table("One prompt", timings)], targets)
