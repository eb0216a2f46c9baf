"""Trains the head that tells which attributes a question asks about. It sits on the embedder, which stays as it is."""

import random

import torch
import weights
from encoder import WIDTH, Encoder, load_tokenizer
from network import padded
from templates import ASKS
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, dropout, one_hot
from turns import DATA

from examples import Templates, sample

HIDDEN = 192
DRAWS_OF_A_QUESTION, EPOCHS = 8, 25
# A short statement names its attributes much as a question does, so it teaches the same head.
WORDS_OF_A_STATEMENT = 12


class Head(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project, self.ask = nn.Linear(WIDTH, HIDDEN), nn.Linear(HIDDEN, len(ASKS))

    def forward(self, words: Tensor) -> Tensor:
        projected = self.project(dropout(words, 0.15, self.training)).relu() * words.any(-1, keepdim=True)
        return self.ask(dropout(projected.amax(1), 0.2, self.training))


def sentences(rng: random.Random) -> dict[str, list[str]]:
    """Each sentence, with the attributes that it names."""
    templates, found = Templates(), {}
    for template in (template for file in templates.files.values() for template in file):
        for _ in range(DRAWS_OF_A_QUESTION if template.asks is not None else 2 if template.claims else 1):
            example = sample(template, templates.short, rng)
            if template.asks is not None or len(example.text.split()) <= WORDS_OF_A_STATEMENT:
                found[example.text] = template.asks or [claim.attribute for claim in example.template.claims]
    return found


@torch.no_grad()
def encoded(found: dict[str, list[str]]) -> list[tuple[Tensor, Tensor]]:
    """Batches of each word's state, and of labels."""
    encoder, tokenizer, batches = Encoder().eval(), load_tokenizer(), []
    rows = sorted(((tokenizer.encode(text), names) for text, names in found.items()), key=lambda row: len(row[0]))
    for at in range(0, len(rows), 48):
        tokens, names = zip(*rows[at : at + 48], strict=True)
        ids = padded([each.ids for each in tokens], 0)
        owners = padded([[0 if word is None else word + 1 for word in each.word_ids] for each in tokens], 0)
        pieces = one_hot(owners)[..., 1:].transpose(1, 2).float()
        states = encoder(ids, torch.zeros_like(ids), torch.zeros_like(ids))
        labels = torch.tensor([[float(name in named) for name in ASKS] for named in names])
        batches.append((pieces / pieces.sum(-1, keepdim=True).clamp(min=1) @ states, labels))
    return batches


def main() -> None:
    torch.manual_seed(0)
    rng, head = random.Random(0), Head()
    batches = encoded(sentences(rng))
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=EPOCHS * len(batches), pct_start=0.1)
    for _ in range(EPOCHS):
        for words, labels in rng.sample(batches, len(batches)):
            loss = binary_cross_entropy_with_logits(head(words), labels, reduction="sum", pos_weight=torch.tensor(3.0))
            optimizer.zero_grad()
            (loss / len(labels)).backward()
            optimizer.step()
            schedule.step()
    weights.save(head, DATA / "questions.safetensors", ASKS)


if __name__ == "__main__":
    main()
