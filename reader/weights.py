"""Writes a network as the engine loads it."""

import json
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import nn

# With larger weights, the engine's sums of two products would overflow.
LARGEST = 64


def save(network: nn.Module, path: Path, names: list[str]) -> None:
    """The encoder's matrices become bytes, a row for each input, with a scale for each output. The rest is f16.

    `names` are the classes of the head that chooses an attribute.
    """
    tensors = {}
    for name, tensor in network.state_dict().items():
        if name.startswith("encoder.layers") and tensor.dim() == 2:
            scale = tensor.abs().amax(1) / LARGEST
            tensors[name] = (tensor / scale[:, None]).round().to(torch.int8).T.contiguous()
            tensors[name.replace("weight", "scale")] = scale
        else:
            tensors[name] = tensor.half()
    save_file(tensors, path, {"names": json.dumps(names)})
