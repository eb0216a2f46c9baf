"""How well does the gate tell turns that it has not seen?"""

from collections import defaultdict

import torch
from network import Network
from tokenizers import Tokenizer
from turns import Turn
from windows import Window, windows

GATES = [0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95]


def batches(found: list[Window], tokens: int) -> list[list[Window]]:
    """Windows of like length, about `tokens` to a batch, so that little is padding."""
    packed: list[list[Window]] = [[]]
    for window in sorted(found, key=lambda window: len(window.tokens)):
        if packed[-1] and (len(packed[-1]) + 1) * len(window.tokens) > tokens:
            packed.append([])
        packed[-1].append(window)
    return packed


@torch.no_grad()
def chances(network: Network, tokenizer: Tokenizer, turns: list[Turn]) -> list[list[tuple[float, bool]]]:
    """For each sentence of each turn: the chance that it lasts, and whether it does."""
    network.eval()
    found = defaultdict(list)
    for batch in batches([window for turn in turns for window in windows(turn, tokenizer)], 2048):
        labels = [(id(window.turn), bool(mood[0])) for window in batch for mood in window.moods]
        for (turn, lasts), chance in zip(labels, network(batch).moods[:, 0].sigmoid().tolist(), strict=True):
            found[turn].append((chance, lasts))
    return [found[id(turn)] for turn in turns]


def report(network: Network, tokenizer: Tokenizer, turns: list[Turn]) -> None:
    tabulate(list(zip(turns, chances(network, tokenizer, turns), strict=True)))


def tabulate(scored_turns: list[tuple[Turn, list[tuple[float, bool]]]]) -> None:
    """Prints, for each gate, the share of empty turns that pass and of lasting sentences that do."""
    by_source = defaultdict(list)
    for turn, sentences in scored_turns:
        for name in (turn.source, "all"):
            by_source[name].append(sentences)
    print_table("junk % / found % at", by_source)


def print_table(title: str, by_source: dict[str, list[list[tuple[float, bool]]]]) -> None:
    print(f"{title:36}", *(f"{gate:>10}" for gate in GATES))
    for name, scored in sorted(by_source.items()):
        empty = [max(turn)[0] for turn in scored if turn and not any(lasts for _, lasts in turn)]
        lasting = [chance for turn in scored for chance, lasts in turn if lasts]
        shares = [
            [100 * sum(c > gate for c in part) / max(len(part), 1) for part in (empty, lasting)] for gate in GATES
        ]
        print(f"{name:24}{len(empty):6}{len(lasting):6}", *(f"{a:5.1f}/{b:4.0f}" for a, b in shares), flush=True)


@torch.no_grad()
def report_judge(network: Network, tokenizer: Tokenizer, pairs: list[Turn]) -> None:
    """Prints, for each threshold, the share of standing facts that would be retired and of ended ones that would."""
    network.eval()
    by_source = defaultdict(list)
    for batch in batches([window for turn in pairs for window in windows(turn, tokenizer)], 2048):
        for window, over in zip(batch, network.judge(batch)[0].softmax(1)[:, :2].sum(1).tolist(), strict=True):
            for name in (window.turn.source, "all"):
                by_source[name].append([(over, window.turn.verdict < 2)])
    print_table("harmed % / retired % at", by_source)
