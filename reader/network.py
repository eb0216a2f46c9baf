"""The reader's network, and the file that carries its weights into the engine.

The first pass finds each claim's anchor: its value, or the cue of a claim with no value. The second
pass runs once for each anchor, and finds the rest of that claim. `extract/network.rs` mirrors this file.
"""

import json
import struct
from pathlib import Path

import torch
from features import WIDTH
from templates import ACTS, ASKS, ATTRIBUTES
from torch import Tensor, nn

HIDDEN = 224
TAGS = ["outside", "value begins", "value goes on", "cue begins", "cue goes on"]
ROLES = ["none", "s", "a", "c", "o"]
PLACES = ["before", "anchor", "after", "other anchor"]
MOODS = ["states", "shifts", "frames"]
CLAIM_FLAGS = ["many", "not", "also"]


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(WIDTH, HIDDEN)
        self.first = nn.LSTM(HIDDEN, HIDDEN // 2, bidirectional=True, batch_first=True)
        self.tags = nn.Linear(HIDDEN, len(TAGS))
        self.moods = nn.Linear(HIDDEN, len(MOODS))
        self.places = nn.Embedding(len(PLACES), HIDDEN)
        self.second = nn.LSTM(HIDDEN, HIDDEN // 2, bidirectional=True, batch_first=True)
        self.roles = nn.Linear(HIDDEN, len(ROLES))
        self.act = nn.Linear(3 * HIDDEN, len(ACTS))
        self.attribute = nn.Linear(3 * HIDDEN, len(ATTRIBUTES))
        self.flags = nn.Linear(3 * HIDDEN, len(CLAIM_FLAGS))
        self.drop = nn.Dropout(0.2)
        # Questions skip both passes, so that a recall pays for little more than its embedding.
        self.ask_project = nn.Linear(384, 192)
        self.ask = nn.Linear(192, len(ASKS))

    def sentence(self, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each word's context, its tag's logits, and the sentence's moods."""
        words = self.drop(self.project(states).relu())
        context = self.first(words)[0]
        return context + words, self.tags(self.drop(context)), self.moods(context.amax(1))

    def claim(self, context: Tensor, places: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Logits of each word's role, and of the claim's act, attribute and flags."""
        words = self.second(self.drop(context) + self.places(places))[0]
        anchor = (places == 1).unsqueeze(-1)
        means = [(part * anchor).sum(1) / anchor.sum(1) for part in (words, context)]
        pooled = self.drop(torch.cat([*means, words.amax(1)], -1))
        return self.roles(words), self.act(pooled), self.attribute(pooled), self.flags(pooled)

    def asks(self, states: Tensor) -> Tensor:
        return self.ask(self.drop(self.ask_project(states[..., 768:1152]).relu().amax(1)))

    def save(self, path: Path) -> None:
        """A little-endian u32 length, a JSON header, then each tensor in the header's order as f16."""
        tensors = self.state_dict()
        shapes = [[name, list(tensor.shape)] for name, tensor in tensors.items()]
        header = json.dumps({"attributes": ATTRIBUTES, "asks": ASKS, "tensors": shapes}).encode()
        body = b"".join(tensor.half().numpy().astype("<f2").tobytes() for tensor in tensors.values())
        path.write_bytes(struct.pack("<I", len(header)) + header + body)
