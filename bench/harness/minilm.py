"""Which embedder do the peers and the baselines get?

The file that Stillso runs, at the same revision, through onnxruntime.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Padding, Tokenizer, Truncation

REPOSITORY, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
GRAPH, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
WIDTH, POSITIONS, BATCH = 384, 512, 32

Vectors = NDArray[np.float32]


class MiniLm:
    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        # Threads that spin after a call would take a core from whichever system's turn is next.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.session = onnxruntime.InferenceSession(folder / GRAPH, options, providers=["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        tokenizer.padding, tokenizer.truncation = Padding(), Truncation(max_length=POSITIONS)
        self.tokenizer = tokenizer.compile()

    def embed(self, texts: Sequence[str], batch: int = BATCH) -> Vectors:
        """One row of length one for each text."""
        return np.concatenate([self._embed(texts[at : at + batch]) for at in range(0, len(texts), batch)])

    def embed_one(self, text: str) -> list[float]:
        return list(self._embed([text])[0].tolist())

    def _embed(self, texts: Sequence[str]) -> Vectors:
        encodings = self.tokenizer.encode_batch(list(texts))
        ids = np.array([encoding.ids for encoding in encodings], dtype=np.int64)
        mask = np.array([encoding.attention_mask for encoding in encodings], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        sums = (self.session.run(["last_hidden_state"], inputs)[0] * mask[:, :, None].astype(np.float32)).sum(axis=1)
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), dtype=np.float32)
