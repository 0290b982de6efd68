"""FalkorDB: named Cypher, the connection, transactions and the embedded server."""

from mycelium.graph.cypher import AnyOf, FilteredRead, Guard, Read, ScopedGuard, Step, Transaction, Unchanged, Unscoped
from mycelium.graph.database import Database, DatabaseError, Graph, NoGraph, Row
from mycelium.graph.records import Packed, Record, Time

__all__ = [
    "AnyOf",
    "Database",
    "DatabaseError",
    "FilteredRead",
    "Graph",
    "Guard",
    "NoGraph",
    "Packed",
    "Read",
    "Record",
    "Row",
    "ScopedGuard",
    "Step",
    "Time",
    "Transaction",
    "Unchanged",
    "Unscoped",
]
