"""The write gate. Callers propose, code decides, and every write leaves a receipt."""

from mycelium.gate.change import Change, transact
from mycelium.gate.command import Command, Lookup, Raw
from mycelium.gate.mutation import Mutation, Result, Written, mutation

__all__ = ["Change", "Command", "Lookup", "Mutation", "Raw", "Result", "Written", "mutation", "transact"]
