"""How many items a second go into an empty store, embedding included?"""

import json
from collections import defaultdict

from .. import peer, product, workload
from ..lab import Lab
from ..report import Cell, Report, Table, ratio
from ..timing import Sample, Timing, timed
from ..workload import USER, Json

ROUNDS = 3


def imported(lab: Lab, kind: str, records: list[Json]) -> Sample:
    """A whole `stillso import` of a file with one record on each line."""
    home, file = lab.folder(), lab.folder() / f"{kind}.jsonl"
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    arguments = ("import", "--json", "--user", USER, "--format", kind, str(file))
    sample = timed(product.ended_cpu_seconds, lambda: bool(product.command(lab, home, *arguments)))
    with product.Stillso(lab, home) as stillso:
        stillso.expect(**{kind: len(records)})
    return sample


def row(name: str, count: int, sample: Sample) -> list[Cell]:
    return [name, count, count / sample.wall, 1000 * sample.cpu / count]


def run(lab: Lab) -> Report:
    count = lab.size(5_000)
    facts = [fact.fields() for fact in workload.facts(count)]
    turns = [{**workload.turn(number), "session": f"chat {number // 50}"} for number in range(count)]

    def loaded(name: str) -> Sample:
        with peer.Peer(lab, name, lab.folder()) as system:
            # A load of nothing waits for the peer to start, so that its start is not counted.
            system.load(0)
            return system.load(count)

    samples: dict[str, list[Sample]] = defaultdict(list)
    for _ in range(ROUNDS):
        for kind, records in (("messages", turns), ("facts", facts)):
            samples[kind].append(imported(lab, kind, records))
        for name in lab.peers:
            samples[name].append(loaded(name))
    median = {name: sorted(each, key=lambda sample: sample.wall)[ROUNDS // 2] for name, each in samples.items()}
    ours = {kind: median[kind] for kind in ("messages", "facts")}
    theirs = {peer.NAMES[name]: median[name] for name in lab.peers}
    rows = [row(f"`stillso import`, {kind}", count, sample) for kind, sample in ours.items()]
    rows += [row(f"{name}, facts", count, sample) for name, sample in theirs.items()]
    report = Report([Table(["Import", "Items", "Items a second", "CPU ms an item"], rows)])
    for kind, bound in (("facts", 3), ("messages", 1)) if theirs else ():
        best = min(theirs, key=lambda name: theirs[name].wall)
        name = f"The quickest peer's import of facts ({best}) ÷ Stillso's of as many {kind}"
        report.targets.append(ratio(name, Timing.of([theirs[best]]), Timing.of([ours[kind]]), "at least", bound))
    return report
