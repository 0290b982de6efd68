"""FalkorDB: named Cypher, the connection, transactions and the embedded server."""

from mycelium.graph.cypher import Guard, Read, Step, Transaction, Unscoped
from mycelium.graph.database import Database, DatabaseError, Graph, NoGraph, Row
from mycelium.graph.records import Packed, Record, Time

__all__ = [
    "Database",
    "DatabaseError",
    "Graph",
    "Guard",
    "NoGraph",
    "Packed",
    "Read",
    "Record",
    "Row",
    "Step",
    "Time",
    "Transaction",
    "Unscoped",
]
