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
from losses import judges_loss, loss
from network import Network
from settle import settle
from turns import ATTRIBUTES, DATA, Turn
from validate import batches, report, report_judge
from windows import Window, windows

# The epochs of each stage. The network learns to read, then to judge as well, and then goes over both more gently.
READING, JUDGING, REVISING = range(5), range(5, 9), range(9, 12)
STAGES = {READING: 1.0, JUDGING: 1.0, REVISING: 0.55}
# Sentences drawn from each template in an epoch.
TEMPLATES = 1.7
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


def learn(network: Network, batch: list[Window]) -> list[tuple[Turn, float]]:
    """Adds a batch's gradients, and gives how far the network was from each label."""
    if batch[0].turn.held:
        verdicts, ends = network.judge(batch)
        (judges_loss(verdicts, ends, batch) / 32).backward()
        over = verdicts.softmax(1)[:, :2].sum(1).tolist()
        return [(w.turn, abs(chance - (w.turn.verdict < 2))) for w, chance in zip(batch, over, strict=True)]
    out = network(batch)
    (loss(out, batch) / 32).backward()
    labels = [(window.turn, mood[0]) for window in batch for mood in window.moods]
    chances = out.moods[:, 0].sigmoid().tolist()
    return [(turn, abs(chance - lasts)) for (turn, lasts), chance in zip(labels, chances, strict=True)]


def lesson(material: lessons.Material, epoch: int, doubts: dict[str, float]) -> list[list[Turn]]:
    """An epoch's turns to read, and its pairs to judge."""
    rng = random.Random(epoch)
    # Slots take more examples than the gate does, and the last epoch of a stage leaves the deepest mark.
    is_last = any(epoch == stage[-1] for stage in STAGES)
    turns = lessons.epoch(material, rng, doubts, TEMPLATES * (3 if epoch == READING[-1] else 1.5 if is_last else 1))
    if epoch in READING:
        return [turns]
    turns = [turn for turn in turns if is_last or rng.random() < 0.4 + 5 * doubts.get(lessons.key(turn), 0.02)]
    return [turns + lessons.of_families(material, rng), lessons.judged(material, rng, doubts)]


def train(network: Network, material: lessons.Material, held: list[Turn], checkpoint: Path | None) -> None:
    optimizer, tokenizer, doubts, done = optimizer_for(network), load_tokenizer(), dict[str, float](), 0
    if checkpoint and checkpoint.exists():
        done, doubts, learnt, moments = torch.load(checkpoint)
        network.load_state_dict(learnt)
        optimizer.load_state_dict(moments)
    for epoch in range(done, REVISING.stop):
        start, rng, stage = time.monotonic(), random.Random(epoch), next(it for it in STAGES if epoch in it)
        kinds = [[w for turn in turns for w in windows(turn, tokenizer)] for turns in lesson(material, epoch, doubts)]
        # A batch of one length would hold one source. Half-batches of two lengths are mixed instead.
        halves = [half for found in kinds for half in batches(rng.sample(found, len(found)), BATCH_TOKENS // 2)]
        rng.shuffle(halves)
        print(f"epoch {epoch + 1}:", *(sum(len(w.tokens) for w in found) for found in kinds), "tokens", flush=True)
        network.train()
        fresh: dict[str, float] = {}
        for step, batch in enumerate(halves):
            for turn, doubt in learn(network, batch):
                fresh[lessons.key(turn)] = max(fresh.get(lessons.key(turn), 0), doubt)
            if step % 2:
                progress = (epoch - stage.start + step / len(halves)) / len(stage)
                for group in optimizer.param_groups:
                    group["lr"] = group["peak"] * STAGES[stage] * min(progress / WARM_UP, 1, (1 - progress) / COOL_DOWN)
                torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
                optimizer.step()
                optimizer.zero_grad()
        doubts |= fresh
        print(f"took {time.monotonic() - start:.0f} s", flush=True)
        if checkpoint:
            torch.save((epoch + 1, doubts, network.state_dict(), optimizer.state_dict()), checkpoint)
    settle(network, tokenizer, material)
    report_judge(network, tokenizer, [turn for turn in held if turn.held])
    report(network, tokenizer, [turn for turn in held if not turn.held])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder of public corpora, as README.md lays it out")
    parser.add_argument(
        "--hold", nargs="*", default=["coding", "support"], help="sources to keep out whole, for validation"
    )
    parser.add_argument("--checkpoint", type=Path, help="save each epoch here, and go on from what is there")
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)

    (material, held), network = lessons.gather(args.corpora, args.hold), Network()
    train(network, material, [replace(turn, question="") for turn in held], args.checkpoint)
    weights.save(network, DATA / "reader.safetensors", ATTRIBUTES)


if __name__ == "__main__":
    main()
