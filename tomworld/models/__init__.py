"""Language models, embedded or behind an OpenAI-compatible endpoint, cached and counted."""

from tomworld.models.client import Client
from tomworld.models.loader import DEFAULT_MODEL, load_model
from tomworld.models.meter import Meter, Usage
from tomworld.models.protocol import Model, Reply, Request
from tomworld.models.settings import Settings

__all__ = [
    "DEFAULT_MODEL",
    "Client",
    "Meter",
    "Model",
    "Reply",
    "Request",
    "Settings",
    "Usage",
    "load_model",
]
