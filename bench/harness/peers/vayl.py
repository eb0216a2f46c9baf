"""Vayl, through the functions behind its MCP tools. It takes its store and both models from the environment."""

from pathlib import Path

from vayl.api import mcp_server
from vayl.memory.llm_memory import LLMMemory
from vayl.memory.reconcile import Statement

from ..workload import USER, Fact


class Memory:
    def __init__(self, _folder: Path, _model: Path) -> None:
        self.loaded = 0

    def load(self, facts: list[Fact]) -> None:
        """Vayl has no import, so this hands its store statements that are already reconciled."""
        memory = LLMMemory()
        for fact in facts:
            self.loaded += 1
            fields = (f"{fact.slot}@global", fact.slot, fact.value, "global")
            memory.statements.append(Statement(*fields, raw=fact.sentence, id=self.loaded))
        mcp_server._store.save(USER, memory)

    def count(self) -> int:
        """Only facts with a vector count: Vayl stores the others too, with a warning."""
        return int(mcp_server._store.db.execute("SELECT COUNT(embedding) FROM statements").fetchone()[0])

    def recall(self, question: str) -> bool:
        # The scripted LLM echoes its prompt, which names the slots that were found.
        return "service_" in mcp_server.recall(question, user_id=USER)

    def write(self, fact: Fact) -> bool:
        return "[SUPERSEDE]" in mcp_server.remember(fact.news, user_id=USER)
