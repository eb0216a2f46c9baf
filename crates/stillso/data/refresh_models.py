"""Rewrites models.tsv from LiteLLM's `model_prices_and_context_window.json`, whose path is the one argument."""

import json
import sys
from pathlib import Path

MAKERS = ("openai", "anthropic", "gemini", "xai")
HEADER = "# Name, maker, tokens in all, tokens of a prompt. From LiteLLM's list of models (MIT licence, Berri AI).\n"


def main(source: Path) -> None:
    models = {
        name.rpartition("/")[2]: (model["litellm_provider"], model["max_input_tokens"], model["max_output_tokens"])
        for name, model in json.loads(source.read_text(encoding="utf-8")).items()
        if model.get("litellm_provider") in MAKERS
        and model.get("mode") in ("chat", "responses")
        and model.get("max_input_tokens")
        and model.get("max_output_tokens")
        and ":" not in name
        and "gemma" not in name
    }
    # The list gives some of a maker's models their whole context as their input, and others only what is left of it
    # after the reply. Where it has both numbers, the larger is the context and the smaller the prompt.
    listed = {(maker, read) for maker, read, _ in models.values()}
    split = {
        (maker, read + written): read for maker, read, written in models.values() if (maker, read + written) in listed
    }
    rows = []
    for name, (maker, read, written) in sorted(models.items()):
        is_apart = maker == "gemini" or maker == "openai" and written > 100_000 and (maker, read + written) in split
        prompt = split.get((maker, read), read) if maker == "openai" and written > 100_000 and not is_apart else read
        rows.append(f"{name}\t{maker}\t{read + written if is_apart else read}\t{prompt}\n")
    Path(__file__).with_name("models.tsv").write_text(HEADER + "".join(rows), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
