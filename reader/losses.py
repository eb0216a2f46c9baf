"""How far are the network's outputs from a batch's labels?"""

import torch
from network import Outputs, padded
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from windows import UNKNOWN, Window

# Turns that set up a frame are few, and missing one should cost more than its share.
FRAMING = 4


def binary(logits: Tensor, truth: Tensor, weight: Tensor | float = 1.0) -> Tensor:
    losses = binary_cross_entropy_with_logits(logits, truth.clamp(min=0).float(), reduction="none")
    return (losses * (truth != UNKNOWN) * weight).sum()


def choice(logits: Tensor, truth: Tensor, smoothing: float) -> Tensor:
    return cross_entropy(logits.flatten(0, -2), truth.flatten(), reduction="sum", label_smoothing=smoothing)


def loss(out: Outputs, batch: list[Window]) -> Tensor:
    moods = torch.tensor([mood for window in batch for mood in window.moods])
    trust = torch.tensor([window.turn.weight for window in batch])
    of_sentence = trust.repeat_interleave(torch.tensor([len(window.moods) for window in batch]))
    total = 3 * binary(out.moods[:, 0], moods[:, 0], of_sentence)
    total += 0.5 * binary(out.moods[:, 1], moods[:, 1], of_sentence) + 0.6 * binary(out.moods[:, 2:], moods[:, 2:])
    total += 0.15 * binary(out.kept, padded([window.kept for window in batch], UNKNOWN), trust[:, None])
    frames = torch.tensor([window.frames for window in batch])
    total += binary(out.frames, frames, trust[:, None] * (1 + (FRAMING - 1) * frames))
    total += 0.4 * choice(out.tags, padded([window.tags for window in batch], UNKNOWN), 0.01)
    if claims := [claim for window in batch for claim in window.claims]:

        def by_word(rows: list[list[int]]) -> Tensor:
            return torch.tensor([row + [UNKNOWN] * (out.clause.shape[1] - len(row)) for row in rows])

        total += 0.4 * choice(out.roles, by_word([claim.roles for claim in claims]), 0.005)
        total += 0.2 * binary(out.clause, by_word([claim.clause for claim in claims]))
        total += 0.8 * choice(out.act, torch.tensor([claim.act for claim in claims]), 0.02)
        total += 0.8 * choice(out.attribute, torch.tensor([claim.attribute for claim in claims]), 0.02)
        total += 0.5 * choice(out.category, torch.tensor([claim.category for claim in claims]), 0.02)
        total += 0.8 * binary(out.flags, torch.tensor([claim.flags for claim in claims]))
    return total


def judges_loss(verdicts: Tensor, ends: Tensor, batch: list[Window]) -> Tensor:
    truth = torch.tensor([window.turn.verdict for window in batch])
    # Whether the fact is over counts for more than how.
    over = verdicts[:, :2].logsumexp(1) - verdicts[:, 2:].logsumexp(1)
    total = choice(verdicts, truth, 0.01) + 1.5 * binary(over, (truth < 2).long())
    return total + 0.25 * binary(ends, padded([window.ends for window in batch], UNKNOWN))
