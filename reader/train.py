"""Trains the reader on a CPU, and writes its weights into the engine's data folder."""

import argparse
import random
import time
from dataclasses import replace
from pathlib import Path

import lessons
import torch
import weights
from encoder import LAYERS, load_tokenizer
from losses import loss
from network import Network
from tokenizers import Tokenizer
from turns import ATTRIBUTES, DATA, Turn
from validate import batches, report
from windows import windows

BATCH_TOKENS = 768
ENCODER_RATE, HEAD_RATE = 2e-4, 2e-3
# Each layer learns this much more slowly than the one above it.
LAYER_DECAY = 0.85
# The shares of training over which the rate rises, and falls.
WARM_UP, COOL_DOWN = 0.03, 0.6


def optimizer_for(network: Network) -> torch.optim.Optimizer:
    def rate(name: str) -> float:
        if name.startswith("encoder.layers"):
            return float(ENCODER_RATE * LAYER_DECAY ** (LAYERS - 1 - int(name.split(".")[2])))
        return ENCODER_RATE if name.startswith("encoder") else HEAD_RATE

    rates = {rate(name) for name, _ in network.named_parameters()}
    groups = [{"params": [p for n, p in network.named_parameters() if rate(n) == r], "peak": r} for r in sorted(rates)]
    return torch.optim.AdamW(groups, weight_decay=0.02, betas=(0.9, 0.98), fused=True)


def train(
    network: Network, tokenizer: Tokenizer, material: lessons.Material, held: list[Turn], args: argparse.Namespace
) -> None:
    optimizer, doubts, done = optimizer_for(network), dict[str, float](), 0
    if args.checkpoint and args.checkpoint.exists():
        done, doubts, learnt, moments = torch.load(args.checkpoint)
        network.load_state_dict(learnt)
        optimizer.load_state_dict(moments)
    for epoch in range(done, args.epochs):
        rng = random.Random(epoch)
        # Slots take more examples than the gate does, and the last epoch leaves the deepest mark.
        templates = args.templates * (3 if epoch == args.epochs - 1 else 1)
        start, turns = time.monotonic(), lessons.epoch(material, rng, doubts, templates)
        found = [window for turn in rng.sample(turns, len(turns)) for window in windows(turn, tokenizer)]
        # A batch of one length would hold one source. Half-batches of two lengths are mixed instead.
        halves = batches(found, BATCH_TOKENS // 2)
        rng.shuffle(halves)
        network.train()
        fresh: dict[str, float] = {}
        for step, batch in enumerate(halves):
            out = network(batch)
            (loss(out, batch) / 32).backward()
            labels = [(lessons.key(window.turn), mood[0]) for window in batch for mood in window.moods]
            for (key, lasts), chance in zip(labels, out.moods[:, 0].sigmoid().tolist(), strict=True):
                fresh[key] = max(fresh.get(key, 0), abs(chance - lasts))
            if step % 2:
                progress = (epoch + step / len(halves)) / args.epochs
                for group in optimizer.param_groups:
                    group["lr"] = group["peak"] * min(progress / WARM_UP, 1, (1 - progress) / COOL_DOWN)
                torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
                optimizer.step()
                optimizer.zero_grad()
        doubts |= fresh
        tokens = sum(len(window.tokens) for window in found)
        print(f"epoch {epoch + 1}: {tokens} tokens in {time.monotonic() - start:.0f} s", flush=True)
        if args.checkpoint:
            torch.save((epoch + 1, doubts, network.state_dict(), optimizer.state_dict()), args.checkpoint)
    report(network, tokenizer, held)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder of public corpora, as README.md lays it out")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--templates", type=float, default=1.7, help="sentences drawn from each template in an epoch")
    parser.add_argument(
        "--hold", nargs="*", default=["coding", "support"], help="sources to keep out whole, for validation"
    )
    parser.add_argument("--checkpoint", type=Path, help="save each epoch here, and go on from what is there")
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)

    (material, held), network = lessons.gather(args.corpora, args.hold), Network()
    train(network, load_tokenizer(), material, [replace(turn, question="") for turn in held], args)
    weights.save(network, DATA / "reader.safetensors", ATTRIBUTES)


if __name__ == "__main__":
    main()
