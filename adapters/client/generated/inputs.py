# Generated from the GraphQL schema by `make generate`. Do not edit: see tools/client_generator.
"""The types of arguments."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NotRequired, TypedDict

ActivityKind = Literal[
    "SESSION_STARTED",
    "SESSION_MOVED",
    "SESSION_ENDED",
    "OVERLAP_FOUND",
    "COLLISION_FOUND",
    "COLLISION_ENDED",
    "MEMORY_SAVED",
    "OUTCOME_REPORTED",
    "MEMORY_CHANGED",
    "QUESTION_ASKED",
    "QUESTION_ANSWERED",
    "QUESTION_DECLINED",
    "QUESTION_UNANSWERED",
    "CHANGE_ANNOUNCED",
    "NOTICE_ENDED",
    "HANDOFF_OFFERED",
    "HANDOFF_ACCEPTED",
    "HANDOFF_CANCELLED",
    "NEGOTIATION_OPENED",
    "NEGOTIATION_MOVED",
    "MEMBER_JOINED",
    "MEMBER_LEFT",
    "MESSAGE_POSTED",
    "NOTE_WRITTEN",
    "TASK_CHANGED",
    "NEGOTIATION_ENDED",
]
"""What happened.

Values:
    SESSION_STARTED: A session started, or resumed after timing out.
    SESSION_MOVED: A session came to another component, or stated a new task.
    SESSION_ENDED: A session ended or timed out.
    OVERLAP_FOUND: Two live sessions turned out to do similar or colliding work.
    COLLISION_FOUND: Two pieces of work turned out to conflict, or one to break the other.
    COLLISION_ENDED: A collision is over.
    MEMORY_SAVED: Someone saved a memory with `remember`.
    OUTCOME_REPORTED: Someone said whether a memory worked.
    MEMORY_CHANGED: A memory was amended, superseded, disputed, failed or forgotten.
    QUESTION_ASKED: A session asked a question, or joined the same one that was open.
    QUESTION_ANSWERED: Someone who knew answered a question.
    QUESTION_DECLINED: Someone said that they do not know the answer to a question.
    QUESTION_UNANSWERED: Nobody is left to ask. `person` is whoever asked first.
    CHANGE_ANNOUNCED: Someone announced a change, which `notice` holds.
    NOTICE_ENDED: Someone ended a notice before it expired.
    HANDOFF_OFFERED: Someone offered their unfinished work to others.
    HANDOFF_ACCEPTED: Someone took over offered work.
    HANDOFF_CANCELLED: Someone withdrew their offer of work.
    NEGOTIATION_OPENED: A negotiation began in a room.
    NEGOTIATION_MOVED: A negotiation changed, and is still open.
    MEMBER_JOINED: `person` joined a room, or was added to it.
    MEMBER_LEFT: `person` left a room, or was removed from it.
    MESSAGE_POSTED: Something was said in a room's chat.
    NOTE_WRITTEN: A room's note was written or deleted.
    TASK_CHANGED: A plan's task was claimed, released, ticked off or reopened.
    NEGOTIATION_ENDED: A negotiation ended, with a plan or with no deal.
"""

AttemptResult = Literal["SUCCEEDED", "FAILED", "INCONCLUSIVE"]
"""How an attempt ended.

Values:
    SUCCEEDED: The approach worked.
    FAILED: The approach did not work. Recall warns whoever is about to try it.
    INCONCLUSIVE: Its test run shows nothing either way.
"""

BreakKind = Literal["REMOVED", "RENAMED", "SIGNATURE"]
"""What happened to a definition.

Values:
    REMOVED: It is gone.
    RENAMED: It has another name.
    SIGNATURE: It must be called in another way.
"""

Channel = Literal["HOOKS", "HTTP_TOOLS", "STDIO_TOOLS"]
"""How a coding client reaches the server.

Values:
    HOOKS: The commands that it runs at prompts, tool calls and stops.
    HTTP_TOOLS: MCP calls to the server's own endpoint.
    STDIO_TOOLS: MCP calls to a process on the same machine.
"""

CodeWarningKind = Literal["UNDOES_FIX", "REPEATS_FAILED"]
"""What is wrong with an edit.

Values:
    UNDOES_FIX: It takes out a fix that has not failed, expired or been superseded.
    REPEATS_FAILED: It makes a change that was reverted, that failed, or that was tried and taken back.
"""

CollisionEnd = Literal["RESOLVED", "MERGED", "IDLE", "CLOSED"]
"""Why a collision is over.

Values:
    RESOLVED: One side has changed, and the two no longer collide.
    MERGED: One side has reached the default branch. The other should rebase.
    IDLE: One side has not been worked on for two weeks.
    CLOSED: One side was a pull request that has been closed without merging, or has gone stale.
"""

CollisionKind = Literal["CONFLICT", "BREAKS", "NEARBY"]
"""What two pieces of work have in common.

Values:
    CONFLICT: They touch the same gap between two lines, so git is unlikely to merge them.
    BREAKS: One removes, renames or changes the signature of what the other newly uses.
    NEARBY: They share a file or a component, and nothing worse. Nobody is sent an event for this.
"""

Decision = Literal["ACCEPT", "REJECT"]
"""A participant's response to a proposal.

Values:
    ACCEPT: It binds you, if the others accept it too.
    REJECT: You turn down this proposal, and stay in the negotiation.
"""

DifferenceKind = Literal[
    "ADDED",
    "RENAMED",
    "RETIRED",
    "RESTORED",
    "ACTIVATED",
    "TEAMS",
    "OWNER",
    "DEPENDENCIES",
    "REPOSITORIES",
    "PATHS",
    "ALIASES",
]
"""What happened to an entry, or which of its facts changed.

Values:
    ADDED: It is new to the org.
    RENAMED: It has a new name, and the old one stays as an alias.
    RETIRED: It is out of use, and its history stays.
    RESTORED: It was brought back from retirement.
    ACTIVATED: An author of imported history became one of the org's people.
    TEAMS: The teams that a person is on.
    OWNER: The team that owns a component.
    DEPENDENCIES: What a component needs.
    REPOSITORIES: Where a component's code is.
    PATHS: The patterns of a component's files.
    ALIASES: The other names that it goes by.
"""

EntryKind = Literal["TEAM", "PERSON", "COMPONENT"]
"""What an org's directory lists.

Values:
    TEAM: A group of people that owns components.
    PERSON: A person or a named agent.
    COMPONENT: A service, library or other part of the system.
"""

EnvironmentMatch = Literal["WORKED_HERE", "FAILED_HERE", "MIXED", "UNTRIED_HERE", "UNKNOWN"]
"""How a memory fared in environments like yours.

Values:
    WORKED_HERE: It has worked in one like yours, and failed in none.
    FAILED_HERE: It has failed in one like yours, and worked in none.
    MIXED: It has both worked and failed in ones like yours.
    UNTRIED_HERE: It was tried only in ones that differ from yours.
    UNKNOWN: Its environments name nothing that yours does.
"""

Freshness = Literal["INTACT", "CHANGED", "GONE"]
"""What has become of a fix's code.

Values:
    INTACT: Its added lines are there, and its removed lines are not.
    CHANGED: Some of it is there.
    GONE: None of it is there.
"""

HandoffState = Literal["OFFERED", "ACCEPTED", "CANCELLED"]
"""The state of a handoff.

Values:
    OFFERED: It waits for someone to call `acceptHandoff`.
    ACCEPTED: `taker` has the work now.
    CANCELLED: It was withdrawn, and nobody can take it.
"""

LessonKind = Literal["PITFALL", "TIP", "DEAD_END"]
"""The kind of a lesson.

Values:
    PITFALL: Something to avoid.
    TIP: Something that helps.
    DEAD_END: An approach that failed. Recall warns whoever is about to try it.
"""

LineageDirection = Literal["PREDECESSORS", "SUCCESSORS"]
"""One side of a memory's lineage.

Values:
    PREDECESSORS: What it supersedes, directly or not.
    SUCCESSORS: What supersedes it, directly or not.
"""

LinkState = Literal["IN_EFFECT", "PROPOSED", "LAPSED", "FORGOTTEN"]
"""Whether a successor replaces its predecessor.

Values:
    IN_EFFECT: It does, and recall leads past the predecessor.
    PROPOSED: It has too little evidence, and has not been accepted.
    LAPSED: It has failed or expired, so the predecessor is current again.
    FORGOTTEN: One of the two was forgotten, and the reason with it. The chain goes on through its id.
"""

MatchKind = Literal["SAME_ERROR", "SAME_CODE", "CLOSE", "WEAK"]
"""What a memory has in common with a text.

Values:
    SAME_ERROR: It holds the text's error line or error code, which few others do.
    SAME_CODE: Your footprint changes its lines, or the text names its function or setting, which few
        others have.
    CLOSE: It is on the same subject. It may still be another problem.
    WEAK: It is only loosely alike: the same problem in other words, or nothing of use. Hooks never
        inject these.
"""

MemoryChange = Literal["DISPUTED", "FAILED", "SUPERSEDED", "SUCCESSOR_PROPOSED", "AMENDED", "FORGOTTEN"]
"""What happened to a memory.

Values:
    DISPUTED: It failed for someone, and its status became DISPUTED.
    FAILED: Its status became FAILED: do not rely on it.
    SUPERSEDED: `successor` replaces it in recall.
    SUCCESSOR_PROPOSED: Someone claims to replace it. Answer with `supersede` or `dismissSuccessor`.
    AMENDED: Its text was corrected. Its `history` has what it said before.
    FORGOTTEN: It was deleted, and only its id is left.
"""

MemoryFreshness = Literal["INTACT", "CHANGED", "GONE", "NOT_LANDED", "NO_ANCHORS"]
"""What has become of a memory's code on the default branch, as of the last import.

Values:
    INTACT: All of it is there.
    CHANGED: Some of it is there.
    GONE: It landed, and none of it is left.
    NOT_LANDED: No import has found all of its files' changes there yet.
    NO_ANCHORS: The memory is not tied to a change of its own.
"""

MemoryKind = Literal["FIX", "ANSWER", "PLAN", "NOTE"]
"""What sort of thing a memory holds.

Values:
    FIX: A problem and what solved it.
    ANSWER: A question and someone's answer to it.
    PLAN: What a negotiation agreed on.
    NOTE: Anything else that is worth knowing.
"""

MemoryStatus = Literal["CLAIMED", "VERIFIED", "DISPUTED", "FAILED"]
"""What the evidence says. Whether a memory was replaced is a separate matter: see `supersededBy`.

Values:
    CLAIMED: No test run proves it, and it has failed for nobody.
    VERIFIED: A test run proves it, and it has failed for nobody.
    DISPUTED: It has failed for someone, but not decisively. `confidence` shows both sides.
    FAILED: Since it last worked, it has failed for its author or for two others, or was reverted.
"""

MoveKind = Literal["PREFERENCES", "RESPONSE", "OFFER"]
"""A kind of move that a participant may make.

Values:
    PREFERENCES: Say in private what you want, with `statePreferences`.
    RESPONSE: Accept or reject the proposal, with `respond`.
    OFFER: Put a plan on the table, with `propose`.
"""

MoveMade = Literal["PREFERENCES", "DELEGATE", "OFFER", "ACCEPT", "REJECT", "TIMEOUT"]
"""What happened in a move.

Values:
    PREFERENCES: A participant stated preferences, which stay sealed.
    DELEGATE: A participant appointed a delegate.
    OFFER: A participant put a plan on the table.
    ACCEPT: A participant accepted a proposal.
    REJECT: A participant turned a proposal down.
    TIMEOUT: A turn ran out before these seats had moved.
"""

NegotiationState = Literal["AGENDA", "WAITING", "NEGOTIATING", "AGREED", "NO_DEAL"]
"""The state of a negotiation.

Values:
    AGENDA: The participants are adding issues, with `raiseIssues`.
    WAITING: It needs preferences or an opening offer.
    NEGOTIATING: A proposal is open for responses.
    AGREED: Everyone who is bound accepted one proposal. See `plan`.
    NO_DEAL: It ended without a plan. See `reason` and `blockingIssues`.
"""

NotificationKind = Literal["TURN", "QUESTION", "HANDOFF", "NOTICE", "MENTION", "UPDATE"]
"""What a notification asks of you.

Values:
    TURN: A move in a negotiation: `TurnRequested` or `IssuesRequested`. It waits until the move is made
        or too late.
    QUESTION: `QuestionRouted`. It waits until you reply, or someone answers.
    HANDOFF: `HandoffOffered`. It waits until a session takes the work, or the offer is withdrawn.
    NOTICE: `ChangeAnnounced`. It waits until you or an agent of yours acknowledges it, or it ends.
    MENTION: `Mentioned`. It waits until you reply to the message.
    UPDATE: Any other event, such as an answer. One for a session waits until that session acknowledges
        it.
"""

Order = Literal["NEWEST_FIRST", "OLDEST_FIRST"]
"""The order of a list.

Values:
    NEWEST_FIRST: The latest item comes first.
    OLDEST_FIRST: The earliest does.
"""

Period = Literal["DAY", "WEEK", "MONTH"]
"""A calendar period, in UTC.

Values:
    DAY: From midnight to midnight.
    WEEK: From Monday to Sunday.
    MONTH: From the first of a month to its last day.
"""

PlanStatus = Literal["CURRENT", "SUPERSEDED"]
"""Whether a plan still holds.

Values:
    CURRENT: No other plan has replaced it. Its tasks may all be done.
    SUPERSEDED: It was renegotiated. See `supersededBy`.
"""

QuestionState = Literal["ANSWERED_FROM_MEMORY", "ROUTED", "ANSWERED", "UNANSWERED"]
"""The state of a question.

Values:
    ANSWERED_FROM_MEMORY: `hits` answers this very question, so nobody was asked. `escalate` asks
        people.
    ROUTED: It is with the people in `routes`, until its `deadline`.
    ANSWERED: Someone who knew has replied. See `answers`.
    UNANSWERED: Nobody is left to ask. A late answer is still delivered.
"""

RecallMethod = Literal["FUSED", "VECTOR_ONLY"]
"""How recall searches.

Values:
    FUSED: The default: by meaning, words and exact identifiers, following superseded memories to their
        successors.
    VECTOR_ONLY: A baseline for comparison: the nearest vectors, superseded or not, with no threshold.
"""

Role = Literal["ADMIN", "MEMBER", "VIEWER", "CI"]
"""What a key may do.

Values:
    ADMIN: What a member may, and also make anyone's keys, import, export and change the org.
    MEMBER: Read, and write in their own name.
    VIEWER: Read, flag a memory, and rotate or revoke itself.
    CI: What a member may, and import memories and link them. Its test runs count as CI's, which an org
        can require.
"""

RouteState = Literal["ASKED", "REPLIED", "SILENT", "GONE"]
"""What came of asking one person.

Values:
    ASKED: Their reply is awaited.
    REPLIED: They answered, or do not know.
    SILENT: The deadline passed without a reply.
    GONE: Their session ended without a reply.
"""

RunFault = Literal["TIMEOUT", "SANDBOX"]
"""Why a run says nothing about the code.

Values:
    TIMEOUT: It was stopped at its time limit.
    SANDBOX: The command did not start, or the sandbox may have made it fail.
"""

Sandbox = Literal["BUBBLEWRAP", "SUBPROCESS"]
"""What the tests ran in.

Values:
    BUBBLEWRAP: A bubblewrap sandbox, which limits what they can read, write and reach.
    SUBPROCESS: A plain process, with the rights of whoever ran it.
"""

SessionState = Literal["LIVE", "TIMED_OUT", "ENDED"]
"""Whether a session is at work and, if not, how it stopped.

Values:
    LIVE: It sends heartbeats.
    TIMED_OUT: It fell silent. Its next heartbeat resumes it.
    ENDED: `endSession` ended it for good.
"""

Severity = Literal["INFO", "WARNING", "BREAKING"]
"""How much a change matters.

Values:
    INFO: Good to know, and calls for no action.
    WARNING: Dependents should check whether it affects them.
    BREAKING: Dependents must adapt. It lowers the confidence of older memories on its component.
"""

SilenceRule = Literal["NO_DEAL", "GO_ON"]
"""What a missed deadline means. It is never consent.

Values:
    NO_DEAL: The negotiation ends without a plan.
    GO_ON: The others go on, and their plan does not bind the silent.
"""

SlackState = Literal["OFF", "CHECKING", "WORKING", "DELAYED", "STOPPED"]
"""Whether an org's direct messages go out.

Values:
    OFF: No Slack app is connected.
    CHECKING: Slack has not confirmed the token yet.
    WORKING: Slack has accepted the token.
    DELAYED: Slack was down or limiting the rate at the last call. Messages are kept and tried again.
    STOPPED: Nothing is sent until an admin or the operator acts.
"""

SourceKind = Literal["COMMIT", "TRANSCRIPT", "DOCUMENT", "OTHER", "REJECTED_PULL_REQUEST"]
"""What a memory was imported from.

Values:
    COMMIT: A commit in a git repository.
    TRANSCRIPT: The record of a coding agent's run.
    DOCUMENT: A written page, such as a runbook or a postmortem.
    OTHER: Anything else, such as a ticket.
    REJECTED_PULL_REQUEST: A change that a maintainer turned down. It expires if its lines reach the
        default branch.
"""

Verdict = Literal["PASSED", "FAILED", "INCONCLUSIVE"]
"""What a test run shows.

Values:
    PASSED: Tests ran, none failed, and the exit code was 0.
    FAILED: A test failed, and the exit code was not 0.
    INCONCLUSIVE: There was a fault, no test ran, or the exit code is missing or contradicts the counts.
"""

Visibility = Literal["ORG", "TEAM", "PRIVATE"]
"""Who may see a memory, session, room or other record.

Values:
    ORG: Everyone with a key of the org.
    TEAM: The members of the team that was chosen when it was written.
    PRIVATE: Only its author or, for a room, its members.
"""

WarningKind = Literal["FAILED_FIX", "DISPUTED_FIX", "SUPERSEDED_FIX", "DEAD_END", "FAILED_ATTEMPT"]
"""Where a warning comes from.

Values:
    FAILED_FIX: The solution of a memory whose status is FAILED.
    DISPUTED_FIX: A solution that has failed for someone, though not decisively, or before it was
        amended.
    SUPERSEDED_FIX: The solution of a memory that another has replaced.
    DEAD_END: A memory's DEAD_END lesson.
    FAILED_ATTEMPT: A failed try that was saved with `recordAttempt`.
"""


class LessonInput(TypedDict):
    """Something that solving a problem taught."""

    kind: LessonKind
    """What sort of lesson it is."""
    text: str
    """The lesson."""


class FileFootprintInput(TypedDict):
    """What a diff does to one file. Lines are given as hashes with spaces between them, never as text."""

    path: str
    """The file's path from the repository's root."""
    added: NotRequired[str | None]
    """The lines that it adds."""
    removed: NotRequired[str | None]
    """The lines that it removes."""
    context: NotRequired[str | None]
    """The unchanged lines next to those."""
    repeated: NotRequired[str | None]
    """The added and removed lines that the file also has elsewhere."""
    reworded: NotRequired[str | None]
    """The removed lines whose words mostly recur in the added ones."""
    symbols: NotRequired[Sequence[str]]
    """The functions and types that it changes."""
    aliases: NotRequired[Sequence[str]]
    """The paths that the file had before."""


class DeadEndInput(TypedDict):
    """A change that was made and taken back."""

    files: Sequence[FileFootprintInput]
    """What it did, before it was taken back."""


class ImportAnchorsInput(TypedDict):
    """The code that an imported memory is about."""

    external_id: str
    """The memory's id in its source. A forgotten one is skipped."""
    files: NotRequired[Sequence[FileFootprintInput]]
    """The footprint of its own change."""
    dead_ends: NotRequired[Sequence[DeadEndInput]]
    """The changes that it took back."""


class AnchorsInput(TypedDict):
    """The code that something is about. It gets the visibility of what it belongs to."""

    project: str
    """The repository's address, in any spelling."""
    files: NotRequired[Sequence[FileFootprintInput]]
    """The footprint of its own change."""
    dead_ends: NotRequired[Sequence[DeadEndInput]]
    """Changes that did not work."""


class ComponentInput(TypedDict):
    """A component of a team."""

    name: str
    """A name that is unique in the org. Using an entry's alias renames the entry to it."""
    former_name: NotRequired[str | None]
    """To rename an entry: what it is called now."""
    aliases: NotRequired[Sequence[str]]
    """Other names, such as an e-mail address. Existing aliases are kept."""
    repositories: NotRequired[Sequence[str]]
    """The component's repository addresses. If empty, `paths` apply in all."""
    paths: NotRequired[Sequence[str]]
    """Gitignore patterns for its files. If empty, every file in `repositories`."""


class PersonInput(TypedDict):
    """A person. The same name under several teams is one person."""

    name: str
    """A name that is unique in the org. Using an entry's alias renames the entry to it."""
    former_name: NotRequired[str | None]
    """To rename an entry: what it is called now."""
    aliases: NotRequired[Sequence[str]]
    """Other names, such as an e-mail address. Existing aliases are kept."""


class TeamInput(TypedDict):
    """A team, with what it owns and who is on it."""

    name: str
    """A name that is unique in the org. Using an entry's alias renames the entry to it."""
    former_name: NotRequired[str | None]
    """To rename an entry: what it is called now."""
    aliases: NotRequired[Sequence[str]]
    """Other names, such as an e-mail address. Existing aliases are kept."""
    components: NotRequired[Sequence[ComponentInput]]
    """The components that the team owns."""
    people: NotRequired[Sequence[PersonInput]]
    """The team's members."""


class DependencyInput(TypedDict):
    """One component needs another. Cycles are allowed."""

    component: str
    """The name of the component that has the dependency."""
    depends_on: str
    """The name of the component that it needs."""


class FootprintInput(TypedDict):
    """A diff without its text."""

    project: str
    """The repository's address, in any spelling."""
    files: Sequence[FileFootprintInput]
    """The files that it changes."""


class TeamEditInput(TypedDict):
    """A change to one team. Omitted fields are unchanged."""

    name: str
    """The entry's name, or one of its aliases."""
    add: NotRequired[bool]
    """True creates the entry. Otherwise an unknown name is an error."""
    rename_to: NotRequired[str | None]
    """The entry's new name. The old one stays as an alias."""
    retired: NotRequired[bool | None]
    """True retires the entry; false brings it back."""
    add_aliases: NotRequired[Sequence[str]]
    """Other names to add, such as a person's e-mail address."""
    remove_aliases: NotRequired[Sequence[str]]
    """Aliases to remove. Another entry can then take them."""


class PersonEditInput(TypedDict):
    """A change to one person. Omitted fields are unchanged."""

    name: str
    """The entry's name, or one of its aliases."""
    add: NotRequired[bool]
    """True creates the entry. Otherwise an unknown name is an error."""
    rename_to: NotRequired[str | None]
    """The entry's new name. The old one stays as an alias."""
    retired: NotRequired[bool | None]
    """True retires the entry; false brings it back."""
    add_aliases: NotRequired[Sequence[str]]
    """Other names to add, such as a person's e-mail address."""
    remove_aliases: NotRequired[Sequence[str]]
    """Aliases to remove. Another entry can then take them."""
    teams: NotRequired[Sequence[str]]
    """Replaces the person's list of teams."""
    join_teams: NotRequired[Sequence[str]]
    """Teams to add the person to. They stay on their other teams."""
    leave_teams: NotRequired[Sequence[str]]
    """Teams to remove the person from."""


class ComponentEditInput(TypedDict):
    """A change to one component. Omitted fields are unchanged."""

    name: str
    """The entry's name, or one of its aliases."""
    add: NotRequired[bool]
    """True creates the entry. Otherwise an unknown name is an error."""
    rename_to: NotRequired[str | None]
    """The entry's new name. The old one stays as an alias."""
    retired: NotRequired[bool | None]
    """True retires the entry; false brings it back."""
    add_aliases: NotRequired[Sequence[str]]
    """Other names to add, such as a person's e-mail address."""
    remove_aliases: NotRequired[Sequence[str]]
    """Aliases to remove. Another entry can then take them."""
    team: NotRequired[str | None]
    """The team that owns the component. Required to add it or bring it back."""
    repositories: NotRequired[Sequence[str]]
    """Replaces the component's list of repositories."""
    paths: NotRequired[Sequence[str]]
    """Replaces the gitignore patterns that match the component's files."""


class BlockInput(TypedDict):
    """A run of changed lines."""

    first_line: int
    """Its first line in the changed file, from 1."""
    last_line: int
    """Its last line."""
    gaps: str
    """Hashes of the gaps between the old lines that it touches, with spaces between."""
    digest: str
    """Equal for two blocks that make the same change."""
    symbol: NotRequired[str | None]
    """The function or type that it is in."""
    commit: NotRequired[str | None]
    """For a block of one commit's own diff: that commit, or "uncommitted". Without it, the block is of the
    whole work. Works that share commits are compared by their other commits' blocks.
    """


class BrokenSymbolInput(TypedDict):
    """A definition that callers can no longer use as they did."""

    name: str
    """Its name before the change."""
    line: int
    """Where it is, or was."""
    how: BreakKind
    """What happened to it."""
    new_name: NotRequired[str | None]
    """What it was renamed to."""
    keys: Sequence[str]
    """What identifies it in the repository, such as `src/tax.py:rate`."""


class UsedSymbolInput(TypedDict):
    """A new use of a definition in the repository."""

    name: str
    """Its name."""
    line: int
    """Where it is used."""
    keys: Sequence[str]
    """It is linked to a broken symbol that has one of these keys."""
    commit: NotRequired[str | None]
    """The commit that added the line, if it is committed."""


class WorkFileInput(TypedDict):
    """What a piece of work does to one file."""

    path: str
    """The file's path from the repository's root."""
    aliases: NotRequired[Sequence[str]]
    """The paths that it had before."""
    blocks: NotRequired[Sequence[BlockInput]]
    """Its changes."""
    broken: NotRequired[Sequence[BrokenSymbolInput]]
    """What it breaks for callers."""
    used: NotRequired[Sequence[UsedSymbolInput]]
    """What it newly uses."""
    added: NotRequired[str | None]
    """The lines that it adds and has nowhere else, to tell when it is merged."""
    removed: NotRequired[str | None]
    """The lines that it removes and has nowhere else."""
    content: NotRequired[str | None]
    """A digest of the changed file. Leave it out if the file is deleted."""


class WorkInput(TypedDict):
    """All that a checkout has changed since it left the default branch. It has one piece of work for each
    branch.
    """

    project: str
    """The repository's address, in any spelling."""
    branch: NotRequired[str | None]
    """The branch, as a label."""
    base: NotRequired[str | None]
    """The commit at which it left the default branch."""
    commits: NotRequired[Sequence[str]]
    """Its commits that the default branch lacks, each by its hash or by an id that also survives a rebase."""
    files: Sequence[WorkFileInput]
    """The changed files. With none, the work is over."""
    checkout: str
    """Any text that is the same for all sessions in this checkout, and hard to guess."""


class SourceInput(TypedDict):
    """What a memory is imported from."""

    kind: SourceKind
    """What sort of thing it is."""
    name: str
    """What people would call it."""
    url: NotRequired[str | None]
    """Where to read it: an http or https address."""
    version: NotRequired[str | None]
    """Changes when the source does. In `importMemories`, a new version of a known external id is stored, and
    supersedes the one before.
    """
    project: NotRequired[str | None]
    """The repository that it belongs to."""
    files: NotRequired[Sequence[str]]
    """The files that it concerns. The memory is about their components too."""
    quotes_outsider: NotRequired[bool]
    """Whether the memory quotes someone outside the project."""


class ImportExplanationInput(TypedDict):
    """A fuller account of an imported change. What you leave out stays."""

    external_id: str
    """The memory's id in its source. An unknown or forgotten one is skipped."""
    problem: NotRequired[str | None]
    """Its new problem. A text that the memory's author amended is kept."""
    solution: NotRequired[str | None]
    """Its new solution."""
    issue: NotRequired[str | None]
    """The issue that `problem` is taken from, such as `#12`."""
    revert_reason: NotRequired[str | None]
    """The new reason for its revert, if one is stored."""
    quotes_outsider: NotRequired[bool]
    """Whether any of these texts quotes someone outside the project."""


class FilesInput(TypedDict):
    """Some files, as seen from one checkout."""

    project: str
    """The repository's address, in any spelling."""
    paths: Sequence[str]
    """The files, from the repository's root."""
    checkout: NotRequired[str | None]
    """As for `reportWork`, so that the checkout's own work is left out."""
    branch: NotRequired[str | None]
    """The branch that is checked out."""


class ImportedSuccessorInput(TypedDict):
    """An import from an earlier batch that replaces a new one."""

    external_id: str
    """Its id in its source. It is ignored unless that memory is stored."""
    reason: NotRequired[str | None]
    """Why the replaced one no longer holds."""


class ImportedOutcomeInput(TypedDict):
    """A past use of an imported memory."""

    person: str
    """Who used it. An unknown name becomes an inactive person."""
    worked: bool
    """Whether it worked."""
    note: NotRequired[str | None]
    """The person's comment."""
    at: NotRequired[datetime | None]
    """When; by default, when the memory was solved."""


class ImportedMemoryInput(TypedDict):
    """A memory from elsewhere. Its `source.project` decides who may see it. With none, the org may."""

    problem: str
    """What was wrong. Its first line is the title."""
    solution: str
    """What to do about it."""
    kind: NotRequired[MemoryKind]
    """What sort of memory it is."""
    components: NotRequired[Sequence[str]]
    """What it is about."""
    category: NotRequired[str | None]
    """What sort of problem it is, such as "flaky test"."""
    environment: NotRequired[Sequence[str]]
    """Where it was solved, as in "postgres 16"."""
    lessons: NotRequired[Sequence[LessonInput]]
    """What else was learned, dead ends included."""
    effort_minutes: NotRequired[int | None]
    """How long it took."""
    attempts: NotRequired[int | None]
    """How many tries it took."""
    tokens: NotRequired[int | None]
    """How many model tokens it took."""
    supersede_reason: NotRequired[str | None]
    """Why what it supersedes no longer holds. Recall passes this on."""
    source: NotRequired[SourceInput]
    """What it is imported from."""
    created_at: NotRequired[datetime | None]
    """When it was solved; by default, now. With no zone, UTC."""
    external_id: str
    """Its id in its source. A known id is not stored twice."""
    author: str
    """Who wrote it. An unknown name becomes an inactive person."""
    supersedes_external_ids: NotRequired[Sequence[str]]
    """What it replaces, from this or an earlier batch."""
    successors: NotRequired[Sequence[ImportedSuccessorInput]]
    """What replaces it, so that it is never current."""
    builds_on_external_ids: NotRequired[Sequence[str]]
    """What it extends, from this batch or an earlier one."""
    outcomes: NotRequired[Sequence[ImportedOutcomeInput]]
    """Its past uses."""
    revision: NotRequired[str | None]
    """The source's revision, in any form, such as a commit hash. The `imported` query returns it. With a
    revision, importing an earlier `source.version` makes that version current again.
    """
    previous_revision: NotRequired[str | None]
    """The `revision` that `imported` gave. If another has been stored since, the batch is rejected."""


class ImportedRevertInput(TypedDict):
    """The revert of an imported fix."""

    external_id: str
    """The fix, from this batch or an earlier one. Only its first revert is kept."""
    person: str
    """Who reverted it. An unknown name becomes an inactive person."""
    reason: NotRequired[str | None]
    """Why it was reverted."""
    at: NotRequired[datetime | None]
    """When; by default, now."""
    project: NotRequired[str | None]
    """The repository of the revert. `reason` is kept only if the fix's audience may see that repository."""


class IssueInput(TypedDict):
    """One thing to decide."""

    name: str
    """The issue's name, unique in the negotiation."""
    options: Sequence[str]
    """The ways to decide it. One that names a participant makes them the task's owner."""
    after: NotRequired[Sequence[str]]
    """The issues whose tasks must be done before this one's."""
    files: NotRequired[Sequence[str]]
    """Files or globs on which the task's owner gets a lease."""


class ChoiceInput(TypedDict):
    """One issue, decided."""

    issue: str
    """The issue's name."""
    option: str
    """The option."""


class EvidenceInput(TypedDict):
    """A test run, as `mycelium verify` records it."""

    command: str
    """What was run."""
    exit_code: NotRequired[int | None]
    """Leave it out if the command did not exit by itself."""
    output_tail: NotRequired[str | None]
    """The end of its output."""
    duration_seconds: float
    """How long it took."""
    commit: NotRequired[str | None]
    """The commit that was checked out."""
    diff_hash: NotRequired[str | None]
    """A digest of the uncommitted changes."""
    sandbox: Sandbox
    """What it ran in."""
    tests_run: int
    """How many tests its output or report shows as executed."""
    tests_failed: int
    """How many of those tests failed."""
    fault: NotRequired[RunFault | None]
    """Set if a timeout or the sandbox spoiled the run."""


class FileVersionInput(TypedDict):
    """A file on the default branch."""

    path: str
    """Its path from the repository's root."""
    lines: NotRequired[str | None]
    """The hashes of all its lines, with spaces between. Leave out if unknown."""


class AnchoredFileInput(TypedDict):
    """What has become of a file that has anchors."""

    key: str
    """Its `key` in `anchoredFiles`."""
    blob: str
    """Any text that changes when `versions` do. `anchoredFiles` returns it."""
    versions: NotRequired[Sequence[FileVersionInput]]
    """The file itself, and any that it was renamed to. With none, it was deleted."""


class GroupTeamInput(TypedDict):
    """A group at the provider whose members are on a team."""

    group: str
    """The group, exactly as the provider's claim has it."""
    team: str
    """The team's name."""


class OptionValueInput(TypedDict):
    """What an option is worth to you."""

    option: str
    """The option."""
    value: float
    """The option's worth, from 0 to 1."""


class IssuePreferenceInput(TypedDict):
    """Your view of one issue. Give `values` or `ranking`."""

    issue: str
    """The issue's name."""
    weight: NotRequired[float | None]
    """How much it matters. With no weights, list the issues most important first."""
    values: NotRequired[Sequence[OptionValueInput]]
    """Each option's worth. One that is left out is worth 0."""
    ranking: NotRequired[Sequence[str]]
    """The options, best first."""


class ImportUpdateInput(TypedDict):
    """A change to an imported source, other than to its text."""

    external_id: str
    """The source's id. An unknown id is recorded as deleted."""
    former_external_id: NotRequired[str | None]
    """The id that it had before it was renamed. Its memories take the new one, and a forgotten one stays
    forgotten.
    """
    revision: str
    """The source's revision, in any form, such as a commit hash. The `imported` query returns it."""
    previous_revision: NotRequired[str | None]
    """The `revision` that `imported` gave. If another has been stored since, the batch is rejected. After a
    rename, that of the former id.
    """
    retired: NotRequired[bool]
    """True if it was deleted, which expires its memory. False undoes that."""
    reinstated: NotRequired[bool]
    """True if its revert was undone. The stored revert is removed."""
    former_successor_external_ids: NotRequired[Sequence[str]]
    """Imports that no longer replace it. Links that `linkImports` made are removed, and those of people stay."""
    source: NotRequired[SourceInput]
    """Its present name, link, repository and files."""
    author: NotRequired[str | None]
    """Corrects who wrote it. An unknown name becomes an inactive person."""
    created_at: NotRequired[datetime | None]
    """Corrects when it was written."""
