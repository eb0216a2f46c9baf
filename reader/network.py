"""The reader's network: one encoder, and its heads. `extract/reader/network.rs` mirrors this file.

The heads on words find each claim's anchor, which is its value or key, and say what is worth keeping. The heads on
claims run once for each anchor, and find the rest of that claim. The judge's heads read a held fact beside a turn.
"""

from dataclasses import dataclass

import torch
from encoder import WIDTH, Encoder
from torch import Tensor, nn
from torch.nn.functional import gelu, one_hot
from torch.nn.utils.rnn import pad_sequence
from turns import ACTS, ATTRIBUTES, CATEGORIES, FRAMES, VERDICTS
from windows import CLAIM_FLAGS, MOODS, ROLES, TAGS, Window

PAIR, CLAIM = 192, 384
# A word's distance from an anchor falls into the first of these that it does not pass.
DISTANCES = [0, 1, 2, 3, 4, 6, 9, 14, 22]


@dataclass
class Outputs:
    """Logits. Those of sentences and of claims run through the whole batch."""

    tags: Tensor
    kept: Tensor
    moods: Tensor
    frames: Tensor
    roles: Tensor
    clause: Tensor
    act: Tensor
    attribute: Tensor
    category: Tensor
    flags: Tensor


def padded(rows: list[list[int]], filler: int) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=filler)


def shares(runs: list[range], size: int) -> Tensor:
    """A row for each run, which averages its words."""
    ends = torch.tensor([(run.start, run.stop) for run in runs]).reshape(-1, 2)
    inside = (ends[:, :1] <= torch.arange(size)) & (torch.arange(size) < ends[:, 1:])
    return inside / inside.sum(1, keepdim=True)


def places(anchor: range, others: list[range], size: int) -> list[tuple[int, int]]:
    """For each word: how far it is from the anchor, and how many anchors lie between, each with its side."""
    found = []
    for n in range(size):
        is_after = n >= anchor.stop
        distance = n - anchor.stop + 1 if is_after else max(anchor.start - n, 0)
        between = sum(anchor.stop <= o.start <= n if is_after else n < o.stop <= anchor.start for o in others)
        found.append((2 * sum(distance > limit for limit in DISTANCES) + is_after, 2 * min(between, 2) + is_after))
    return found


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder()
        self.tags, self.kept = nn.Linear(WIDTH, len(TAGS)), nn.Linear(WIDTH, 1)
        self.moods, self.frames = nn.Linear(WIDTH, len(MOODS)), nn.Linear(WIDTH, len(FRAMES))
        self.of_word, self.of_anchor = nn.Linear(WIDTH, 2 * PAIR), nn.Linear(WIDTH, 2 * PAIR)
        self.distances = nn.Parameter(0.1 * torch.randn(2 * len(DISTANCES) + 2, PAIR))
        self.betweens = nn.Parameter(0.1 * torch.randn(6, PAIR))
        self.roles, self.clause = nn.Linear(PAIR, len(ROLES)), nn.Linear(PAIR, 1)
        self.claim = nn.Linear(2 * WIDTH + PAIR, CLAIM)
        self.act, self.attribute = nn.Linear(CLAIM, len(ACTS)), nn.Linear(CLAIM, len(ATTRIBUTES))
        self.category, self.flags = nn.Linear(CLAIM, len(CATEGORIES)), nn.Linear(CLAIM, len(CLAIM_FLAGS))
        self.bearing, self.verdict = nn.Linear(3 * WIDTH, PAIR), nn.Linear(PAIR, len(VERDICTS))
        self.ends = nn.Linear(WIDTH, 1)

    def words(self, batch: list[Window]) -> Tensor:
        """Each word's state: the mean of its pieces'."""
        tokens = pad_sequence([torch.tensor(window.tokens) for window in batch], batch_first=True)
        ids, parts, shapes, owners = tokens.unbind(-1)
        pieces = one_hot(torch.where(ids == 0, 0, owners + 1))[..., 1:].transpose(1, 2).float()
        return pieces / pieces.sum(-1, keepdim=True).clamp(min=1) @ self.encoder(ids, parts, shapes)

    def beside(self, batch: list[Window]) -> tuple[Tensor, Tensor]:
        """The state of each pair of a held fact and a turn, and those of its words."""
        words = self.words(batch)
        held, said = (torch.stack([shares(w.sentences, words.shape[1]) for w in batch]) @ words).unbind(1)
        return torch.cat([held, said, held * said], -1), words

    def rule(self, pairs: Tensor) -> Tensor:
        return self.verdict(gelu(self.bearing(pairs)))

    def judge(self, batch: list[Window]) -> tuple[Tensor, Tensor]:
        """The logits of each pair's verdict, and of each word's naming something that ends."""
        pairs, words = self.beside(batch)
        return self.rule(pairs), self.ends(words)[..., 0]

    def forward(self, batch: list[Window]) -> Outputs:
        words = self.words(batch)
        size = words.shape[1]

        def means(runs: list[list[range]]) -> Tensor:
            return torch.cat([shares(own, size) @ words[n] for n, own in enumerate(runs)])

        owners = [n for n, window in enumerate(batch) for _ in window.claims]
        marked = [[claim.anchor for claim in window.claims] for window in batch]
        around = [[next((s for s in w.sentences if c.anchor.start in s), c.anchor) for c in w.claims] for w in batch]
        anchors = means(marked)
        placed = torch.tensor([places(anchor, own, size) for own in marked for anchor in own], dtype=torch.long)
        distance, between = placed.reshape(-1, size, 2).unbind(-1)
        (word, word_gate), (anchor, anchor_gate) = (
            part.chunk(2, -1) for part in (self.of_word(words)[owners], self.of_anchor(anchors)[:, None])
        )
        pairs = gelu(word + anchor + word_gate * anchor_gate + self.distances[distance] + self.betweens[between])
        outside = shares([run for own in around for run in own], size)[..., None] == 0
        claims = gelu(self.claim(torch.cat([anchors, means(around), pairs.masked_fill(outside, -1).amax(1)], -1)))
        return Outputs(
            self.tags(words),
            self.kept(words)[..., 0],
            self.moods(means([window.sentences for window in batch])),
            self.frames(means([[range(w.sentences[0].start, len(w.words))] for w in batch])),
            self.roles(pairs),
            self.clause(pairs)[..., 0],
            self.act(claims),
            self.attribute(claims),
            self.category(claims),
            self.flags(claims),
        )
