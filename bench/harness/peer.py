"""How is a peer driven?

Through a worker process that calls its library. The worker has no key and no telemetry, and its home is the
store's folder. The scripted LLM's time is taken off each call. A peer's answers are not scored, but an empty one
stops the run, since a call that did nothing would look fast.
"""

import json
import os
import sys
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from . import workload
from .child import Child, Failed
from .lab import Lab
from .timing import Probe, Sample, timed
from .workload import Fact

NAMES = {"vayl": "Vayl", "mem0": "Mem0", "llamaindex": "LlamaIndex"}


def extraction(peer: str, fact: Fact) -> str:
    """What a perfect LLM would answer to the peer's prompt for extraction."""
    if peer == "vayl":
        claim = {"subject": fact.slot, "value": fact.value, "action": "SUPERSEDE", "time_ref": "current"}
        return json.dumps({"facts": [{**claim, "kind": "state", "scope": "global", "confidence": 0.95}]})
    return json.dumps({"memory": [{"id": "0", "text": fact.news}]})


class Peer(Child):
    def __init__(self, lab: Lab, name: str, folder: Path) -> None:
        self.name, self.loopback = name, lab.loopback
        env = {
            "PATH": os.defpath,
            "HOME": str(folder),
            "PYTHONPATH": str(Path(__file__).parent.parent),
            "OPENAI_BASE_URL": lab.loopback.url,
            "OPENAI_API_KEY": "unused",
            "EMBED_BASE_URL": lab.loopback.url,
            "LLM_PROVIDER": "openai",
            "VAYL_DB": str(folder / "vayl.db"),
            "MEM0_TELEMETRY": "False",
            "ANONYMIZED_TELEMETRY": "False",
            "FASTMCP_CHECK_FOR_UPDATES": "off",
            "HF_HUB_OFFLINE": "1",
        }
        super().__init__([sys.executable, "-m", "harness.peers", name, folder, lab.model_folder], env)

    def load(self, size: int) -> Sample:
        return self._timed("load", None, size=size)

    def recall(self, fact: Fact) -> Sample:
        return self._timed("recall", None, question=fact.question)

    def write(self, fact: Fact) -> Sample:
        return self._timed("write", extraction(self.name, fact), fact=asdict(fact))

    def _timed(self, op: str, script: str | None, **fields: Any) -> Sample:
        server = self.loopback
        server.script, server.chat_seconds, server.embedding_seconds = script, 0.0, 0.0
        sample = timed(self.cpu_seconds, lambda: bool(self.call(op, **fields)["done"]))
        if not sample.right:
            raise Failed(f"{NAMES[self.name]} did nothing for `{op}`")
        return replace(sample, wall=sample.wall - server.chat_seconds, embedding=server.embedding_seconds)


def store(lab: Lab, name: str, size: int) -> Path:
    def fill(folder: Path) -> None:
        with Peer(lab, name, folder) as peer:
            peer.load(size)

    return lab.store(f"{name}-facts-{size}", fill)


def cold_recalls(lab: Lab, name: str, folder: Path, size: int) -> Probe:
    """From the start of a process to its first answer. Its exit is not counted."""
    asked = workload.asked(size)

    def recall() -> Sample:
        start = time.perf_counter()
        with Peer(lab, name, folder) as peer:
            peer.recall(next(asked))
            return Sample(time.perf_counter() - start - lab.loopback.chat_seconds, peer.cpu_seconds())

    return recall
