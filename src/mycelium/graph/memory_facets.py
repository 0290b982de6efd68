"""A memory's facets: indexed properties that summarise its edges, so that a filter need not follow them.

They are the same for every viewer and at any time, and serve only to find memories. Each fragment of Cypher below
recomputes some of them for the memories `m`, in the write that changes the edges, so they are never out of date.
"""

from enum import StrEnum

from mycelium.common.ids import digest

_MARK = 16  # Characters of a digest. Every read of a memory carries its marks, so they are short.


class TrackRecord(StrEnum):
    """What a memory's reports amount to. Without a failure, this and the org's policy decide its status."""

    UNTESTED = "UNTESTED"
    TESTED = "TESTED"
    TESTED_BY_CI = "TESTED_BY_CI"
    DOUBTED = "DOUBTED"
    """It has failed for one colleague, who did not revert it. Its status can be any but FAILED."""
    CONTESTED = "CONTESTED"
    """It has failed for its author or for several people, or was reverted. Its status can be any."""


SET_TRACK_RECORD = """
    OPTIONAL MATCH (m)<-[:OF]-(o:Outcome)
    WITH m, o, o.verdict IN ['PASSED', 'FAILED'] AND o.created_at > coalesce(m.amended_at, -1) AS tested
    WITH m, count(DISTINCT CASE WHEN NOT o.worked THEN o.person_id END) AS doubters,
         max(CASE WHEN NOT o.worked AND (o.reverted OR o.person_id = m.author_id) THEN 4 WHEN NOT o.worked THEN 3
                  WHEN tested AND o.by_ci THEN 2 WHEN tested THEN 1 ELSE 0 END) AS rank
    SET m.track_record = CASE WHEN doubters > 1 THEN 'CONTESTED'
                              ELSE ['UNTESTED', 'TESTED', 'TESTED_BY_CI', 'DOUBTED', 'CONTESTED'][rank] END
    """

SET_CODE_FACETS = f"""
    OPTIONAL MATCH (m)<-[:ANCHORS]-(a:Anchor)
    WITH m, left(a.project_digest, {_MARK}) AS project, left(a.path_key, {_MARK}) AS file,
         CASE WHEN a.main THEN coalesce(a.state, '') END AS state
    WITH m, collect(DISTINCT project) AS projects, collect(DISTINCT file) AS files,
         collect(DISTINCT project + file) AS pairs, collect(DISTINCT state) AS states
    SET m.code_marks = projects + files + pairs,
        m.code_state = CASE WHEN size(states) = 0 THEN 'NO_ANCHORS' WHEN '' IN states THEN 'NOT_LANDED'
                            WHEN size(states) = 1 THEN states[0] ELSE 'CHANGED' END
    """

HARDNESS_LIMIT = 2**32

# A hard fix's place by minutes (14 bits), attempts (6) and falling id (12), as one number. Other memories have 0 or
# none. A harder fix never has a lower number. The id is in it because a search must read all that share a number.
SET_HARDNESS = f"""
    WITH m, coalesce(m.effort_minutes, 0) AS minutes, coalesce(m.attempts, 0) AS attempts,
         reduce(n = 0, i IN [7, 8, 9] |
                16 * n + size([digit IN split('0123456789abcdef', '') WHERE digit > substring(m.id, i, 1)])) AS tiebreak
    SET m.hardness = CASE WHEN m.kind <> 'FIX' OR (minutes < 30 AND attempts < 3) THEN 0
                          WHEN minutes >= {2**14} THEN {HARDNESS_LIMIT - 1}
                          WHEN attempts >= {2**6} THEN (minutes + 1) * {2**18} - 1
                          ELSE minutes * {2**18} + attempts * {2**12} + tiebreak END
    """


def project_mark(project: str) -> str:
    return digest(project)[:_MARK]


def file_mark(path_key: str, project: str | None) -> str:
    """The mark of a file in one project or, without a project, in any."""
    return (project_mark(project) if project else "") + path_key[:_MARK]
