"""The state of a training run between epochs, stored like a model: without pickles."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from breathmark.errors import BreathmarkError
from breathmark.networks.storage import pack, unpack
from breathmark.training.files import checkpoint_at


def save(
    path: Path,
    identity: str,
    epochs: int,
    network: torch.nn.Module,
    optimisers: Sequence[torch.optim.Optimizer],
) -> None:
    """``identity`` stands for the data and the recipe, so that no other run resumes from this one."""
    arrays = {f"network/{name}": value.numpy() for name, value in network.state_dict().items()}
    for number, optimiser in enumerate(optimisers):
        for parameter, state in optimiser.state_dict()["state"].items():
            arrays |= {f"{number}/{parameter}/{name}": torch.as_tensor(v).numpy() for name, v in state.items()}
    checkpoint_at(path).write(pack("checkpoint", {"identity": identity, "epochs": epochs, "name": path.name}, arrays))


def restore(path: Path, identity: str, network: torch.nn.Module, optimisers: Sequence[torch.optim.Optimizer]) -> int:
    """Load the checkpoint if it is this run's. Returns how many epochs are done."""
    checkpoint_at(path)  # refuses someone else's file before any training
    try:
        stored = unpack(path.read_bytes())
    except (OSError, BreathmarkError):
        return 0
    if stored.header.get("identity") != identity:
        return 0
    weights = {}
    states: list[dict[int, dict[str, Any]]] = [{} for _ in optimisers]
    for key, array in stored.arrays.items():
        owner, *names = key.split("/")
        if owner == "network":
            weights[names[0]] = torch.tensor(array)
        else:
            states[int(owner)].setdefault(int(names[0]), {})[names[1]] = torch.tensor(array)
    network.load_state_dict(weights)
    for optimiser, state in zip(optimisers, states):
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return int(stored.header["epochs"])
