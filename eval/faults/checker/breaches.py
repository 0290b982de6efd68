"""The kinds of violation."""

from enum import StrEnum


class Breach(StrEnum):
    LOST = "acknowledged write lost"
    PARTIAL = "write half-applied"
    DOUBLED = "write doubled"
    REJECTED = "rejected write applied"
    ANSWER = "wrong answer or internal error"
    GAP = "gap in an inbox"
    DISORDER = "disorder in an inbox"
    STREAM = "subscriber's gap, repeat or disorder"
    DECIDED = "negotiation decided twice"
    LEAK = "data across orgs"
    KEPT = "deleted data still stored"
    UNRECALLED = "memory not recalled by a worker"
    EXPOSED = "forgotten or hidden data shown"
    FOOTPRINT = "wrong anchors, work or collisions"
    DRAFT = "draft lost or used twice"
    SIGN_IN = "sign-in lost, or working after its end"
    MIGRATION = "migration not whole"


Violation = tuple[Breach, str]
