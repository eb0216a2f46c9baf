"""Lists the turns with no label that a checkpoint would keep, or nearly. They are the ones worth labelling next."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import corpora
import torch
from encoder import load_tokenizer
from network import Network
from validate import chances


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("sources", nargs="+", choices=corpora.SOURCES)
    parser.add_argument("--least", type=float, default=0.1, help="the least chance that a sentence lasts")
    parser.add_argument("--most", type=int, default=3000, help="how many turns of each source to look at")
    args = parser.parse_args()
    network, tokenizer = Network(), load_tokenizer()
    network.load_state_dict(torch.load(args.checkpoint)[2])
    known = {turn.text for turn in corpora.labelled(args.corpora)}
    for source in args.sources:
        turns = [replace(turn, question="") for turn in corpora.read(args.corpora, source) if turn.text not in known]
        turns = sorted(turns, key=lambda turn: corpora.digest(turn.text))[: args.most]
        for turn, sentences in zip(turns, chances(network, tokenizer, turns), strict=True):
            if sentences and (chance := max(sentences)[0]) >= args.least:
                print(json.dumps({"source": source, "chance": round(chance, 2), "text": turn.text}))


if __name__ == "__main__":
    main()
