"""LlamaIndex's `VectorMemoryBlock` on a persistent Chroma.

The user has a collection of their own and no query has a filter, which is Chroma's fastest case.
"""

import asyncio
from pathlib import Path

import chromadb
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.llms import ChatMessage
from llama_index.core.memory import VectorMemoryBlock
from llama_index.core.schema import TextNode
from llama_index.vector_stores.chroma import ChromaVectorStore

from ..minilm import MiniLm
from ..workload import USER, Fact
from . import RESULTS


class Embedder(BaseEmbedding):
    model: MiniLm

    def _get_text_embedding(self, text: str) -> list[float]:
        return self.model.embed_one(text)

    def _get_query_embedding(self, query: str) -> list[float]:
        return self.model.embed_one(query)

    async def _aget_query_embedding(self, query: str) -> list[float]:
        return self.model.embed_one(query)


class Memory:
    def __init__(self, folder: Path, model: Path) -> None:
        client = chromadb.PersistentClient(folder / "chroma", chromadb.Settings(anonymized_telemetry=False))
        self.collection = client.get_or_create_collection(USER, embedding_function=None)
        self.model, self.loop = MiniLm(model), asyncio.new_event_loop()
        store = ChromaVectorStore(chroma_collection=self.collection)
        self.block = VectorMemoryBlock(
            vector_store=store, embed_model=Embedder(model=self.model), similarity_top_k=RESULTS
        )

    def load(self, facts: list[Fact]) -> None:
        texts = [fact.sentence for fact in facts]
        rows = zip(texts, self.model.embed(texts).tolist(), strict=True)
        self.block.vector_store.add([TextNode(text=text, embedding=vector) for text, vector in rows])

    def count(self) -> int:
        return int(self.collection.count())

    def recall(self, question: str) -> bool:
        return bool(self.loop.run_until_complete(self.block.aget([ChatMessage(question)])))

    def write(self, fact: Fact) -> bool:
        """It raises if it fails, and has no reply."""
        self.loop.run_until_complete(self.block.aput([ChatMessage(fact.news)], session_id=USER))
        return True
