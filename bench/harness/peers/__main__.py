"""The worker: answers lines of JSON with one peer's library. It takes the peer's name, its store and the model."""

import importlib
import json
import sys
from pathlib import Path

from ..workload import Fact, Json, facts
from . import Memory

BATCH = 1000


def answer(memory: Memory, request: Json) -> bool:
    if request["op"] == "recall":
        return memory.recall(request["question"])
    if request["op"] == "write":
        return memory.write(Fact(**request["fact"]))
    wanted = facts(request["size"])
    for at in range(0, len(wanted), BATCH):
        memory.load(wanted[at : at + BATCH])
    return memory.count() == len(wanted)


def main(name: str, folder: str, model: str) -> None:
    # Whatever a library prints must not be taken for a reply.
    replies, sys.stdout = sys.stdout, sys.stderr
    memory = importlib.import_module(f"{__package__}.{name}").Memory(Path(folder), Path(model))
    for line in sys.stdin:
        print(json.dumps({"done": answer(memory, json.loads(line))}), file=replies, flush=True)


main(*sys.argv[1:])
