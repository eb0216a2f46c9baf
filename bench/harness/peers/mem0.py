"""Mem0 as `pip install mem0ai` gives it: on its embedded Qdrant, without the extras for keywords and entities."""

import hashlib
import logging
import uuid
from datetime import UTC, datetime
from pathlib import Path

import mem0
from mem0.embeddings.base import EmbeddingBase

from ..minilm import WIDTH, MiniLm
from ..workload import USER, Fact
from . import RESULTS


class Embedder(EmbeddingBase):
    def __init__(self, model: MiniLm) -> None:
        super().__init__()
        self.model = model

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return self.model.embed_one(text)


class Memory:
    def __init__(self, folder: Path, model: Path) -> None:
        # It warns of each missing extra at every start.
        logging.getLogger("mem0").setLevel(logging.ERROR)
        store = {"provider": "qdrant", "config": {"path": str(folder / "qdrant"), "embedding_model_dims": WIDTH}}
        self.memory = mem0.Memory.from_config({"vector_store": store, "history_db_path": str(folder / "history.db")})
        self.model = MiniLm(model)
        self.memory.embedding_model = Embedder(self.model)

    def load(self, facts: list[Fact]) -> None:
        """The rows that `add` would make, put straight into the vector store."""
        texts, now = [fact.sentence for fact in facts], datetime.now(UTC).isoformat()
        common = {"user_id": USER, "created_at": now, "updated_at": now}
        rows = [{"data": t, "text_lemmatized": t, "hash": hashlib.md5(t.encode()).hexdigest(), **common} for t in texts]
        ids = [str(uuid.uuid4()) for _ in texts]
        self.memory.vector_store.insert(vectors=self.model.embed(texts).tolist(), payloads=rows, ids=ids)

    def count(self) -> int:
        return int(self.memory.vector_store.col_info().points_count)

    def recall(self, question: str) -> bool:
        return bool(self.memory.search(question, top_k=RESULTS, filters={"user_id": USER})["results"])

    def write(self, fact: Fact) -> bool:
        return bool(self.memory.add(fact.news, user_id=USER)["results"])
