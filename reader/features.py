"""Computes what the network sees, exactly as the engine does: one sentence at a time, through the int8 model."""

from dataclasses import dataclass

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from templates import Span
from tokenizers import Tokenizer

REPOSITORY, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
LAYERS = [f"/encoder/layer.{n}/output/LayerNorm/Add_1_output_0" for n in (1, 3)] + ["last_hidden_state"]
WIDTH = 3 * 384 + 8


@dataclass
class Words:
    spans: list[Span]
    states: NDArray[np.float16]


def shape(text: str, span: Span, pieces: int) -> list[bool]:
    word = text[span[0] : span[1]]
    return [
        word[0].isupper(),
        any(char.isupper() for char in word[1:]),
        any(char in "0123456789" for char in word),
        not any(char.isalnum() for char in word),
        span[0] > 0 and not text[span[0] - 1].isspace(),
        pieces > 1,
        pieces > 2,
        span[0] == 0,
    ]


class Encoder:
    def __init__(self) -> None:
        model = onnx.load(hf_hub_download(REPOSITORY, "onnx/model_quantized.onnx", revision=REVISION))
        model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in LAYERS[:-1])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        self.tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json", revision=REVISION))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(512)

    def words(self, text: str) -> Words:
        encoding = self.tokenizer.encode(text)
        ids = np.array([encoding.ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = np.concatenate(self.session.run(LAYERS, inputs), axis=-1)[0]
        pieces: dict[int, list[int]] = {}
        for at, word in enumerate(encoding.word_ids):
            if word is not None:
                pieces.setdefault(word, []).append(at)
        offsets = encoding.offsets
        spans = [(offsets[at[0]][0], offsets[at[-1]][1]) for at in pieces.values()]
        states = np.zeros((len(spans), WIDTH), np.float16)
        for row, (span, places) in enumerate(zip(spans, pieces.values(), strict=True)):
            states[row, :-8] = tokens[places[0]] if len(places) == 1 else tokens[places[0] : places[-1] + 1].mean(0)
            states[row, -8:] = shape(text, span, len(places))
        return Words(spans, states)
