"""Every kind of node and edge in an org's graph, and who may see each kind of node."""

from enum import Enum


class Access(Enum):
    """Each value is the condition that a `Read` gets for a node `{n}` of such a label."""

    EVERYONE = ""
    BY_SCOPE = "{n}.scope IN $scopes"
    OWNER_OR_ADMIN = "($is_admin OR {n}.person_id = $viewer)"
    WITH_PARENT = None
    """The node has no scope of its own, so a `Read` must reach it along an edge from a node that is checked."""


_LABELS = {
    # A hidden phrasing is a ScopedPhrasing.
    Access.EVERYONE: "Component Notice Org OrgChange Person Phrasing PhrasingRemoval SlackConnection Team Term",
    Access.BY_SCOPE: """
        Activity Attempt Collision Event Evidence FixDraft GivenWarning Handoff Lease Memory Message Negotiation Note
        Notification Overlap Override Plan Question Repository Room ScopedPhrasing Session WaitingEvent Work
        """,
    Access.OWNER_OR_ADMIN: "Flag Identity Key Receipt SlackRecipient",
    Access.WITH_PARENT: """
        Anchor Answer ErrorHash File Lesson LoginRequest Move NoteVersion Outcome ReceiptPart Revision Secret SignIn
        SlackMessage SourceState SsoConfig Task Wording WorkFile
        """,
}
LABELS = {label: access for access, labels in _LABELS.items() for label in labels.split()}

RELATIONSHIPS = """
    ABOUT ACKNOWLEDGED AFFECTS AGREED ANCHORS ANNOUNCED ANSWERS ASKED AWAITED_BY BECAME BREAKS BUILDS_ON CHANGED_IN
    CITES CONTINUED_IN DEPENDS_ON DESCRIBES FLAGS GAVE HANDED_OFF HAS_TASK HEARD HELD HOLDS IMPORTED_FROM IN_ROOM JOINED
    LED_TO LOGGED MEMBER_OF OF OVERRIDES OWNS PART_OF PRODUCED RAN RECEIVED REPLIES_TO REPORTED ROUTED_TO SEARCHED
    SETTLES SHOWN_BY SUPERSEDES TAUGHT TOOK_OVER TOUCHES TRIED WARNED WAS WORKS_IN WROTE
    """.split()  # noqa: SIM905
