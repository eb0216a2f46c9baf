"""MiniLM, laid out as the engine runs it. Its token embeddings stay as they are, as the embedder shares them."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.functional import dropout, gelu, scaled_dot_product_attention
from windows import POSITIONS, SHAPES

REPOSITORY = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH, HEADS, LAYERS = 384, 12, 6
DROPOUT = 0.1
HAS_BFLOAT16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
PARTS = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "attended": "attention.output.dense",
    "after_attention": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "after_all": "output.LayerNorm",
}


def load_tokenizer() -> Tokenizer:
    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.attended = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.widen, self.narrow = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.after_attention, self.after_all = (nn.LayerNorm(WIDTH, eps=1e-12) for _ in range(2))

    def forward(self, states: Tensor, seen: Tensor) -> Tensor:
        heads = [part(states).unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        # On a CPU, attention is several times slower in bfloat16.
        with torch.autocast("cpu", enabled=False):
            mixed = scaled_dot_product_attention(*(head.float() for head in heads), attn_mask=seen[:, None, None])
        states = self.after_attention(states + self.attended(mixed.transpose(1, 2).flatten(2)))
        return self.after_all(states + dropout(self.narrow(gelu(self.widen(states))), DROPOUT, self.training))


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        given = load_file(hf_hub_download(REPOSITORY, "model.safetensors"))
        table = given["embeddings.word_embeddings.weight"]
        # The engine holds this table in bytes.
        step = (table.max() - table.min()) / 255
        self.table = (table / step).round() * step
        self.positions = nn.Parameter(given["embeddings.position_embeddings.weight"][:POSITIONS].clone())
        self.parts = nn.Parameter(given["embeddings.token_type_embeddings.weight"][[0, 1, 1, 1]])
        self.shapes = nn.Parameter(torch.zeros(SHAPES, WIDTH))
        self.norm = nn.LayerNorm(WIDTH, eps=1e-12)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        names = {"norm": "embeddings.LayerNorm"}
        names |= {f"layers.{n}.{a}": f"encoder.layer.{n}.{b}" for n in range(LAYERS) for a, b in PARTS.items()}
        kinds = ("weight", "bias")
        self.load_state_dict({f"{a}.{k}": given[f"{b}.{k}"] for a, b in names.items() for k in kinds}, strict=False)

    def forward(self, ids: Tensor, parts: Tensor, shapes: Tensor) -> Tensor:
        """Each token's last state. The id 0 pads."""
        bits = (shapes[..., None] >> torch.arange(SHAPES) & 1).float()
        states = self.table[ids] + self.positions[: ids.shape[1]] + self.parts[parts] + bits @ self.shapes
        states = dropout(self.norm(states), DROPOUT, self.training)
        with torch.autocast("cpu", enabled=self.training and HAS_BFLOAT16):
            for layer in self.layers:
                states = layer(states, ids != 0)
        return states
