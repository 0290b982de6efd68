"""The loop: retrieve, diagnose, propose, test, record, and try again."""

import hashlib
import math
import re
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from mycelium.adapters.client import Client, ClientError, LessonInput, Memory
from mycelium.adapters.errors import Refused
from mycelium.adapters.llm import CUT_OFF, RAISE_THE_LIMIT, ChatModel
from mycelium.adapters.retries import retrying
from mycelium.adapters.solve import guard, prompt
from mycelium.adapters.solve.proposal import BadProposal, Proposal, parse
from mycelium.adapters.solve.workspace import Changes, Workspace
from mycelium.adapters.verify.audience import Audience
from mycelium.adapters.verify.environment import conceal
from mycelium.adapters.verify.repository import Revision, revision
from mycelium.adapters.verify.runner import CommandRunner, Run
from mycelium.common.limits import LONG_TEXT, NAME, SHORT_TEXT
from mycelium.common.scrubbing import fit

_READS_PER_ATTEMPT = 3
_MAX_STORED_PATCH = 20_000
_ERROR_LINE = re.compile(r"^E  |Error\b|Exception\b|\berror\b|panicked|^\s*(FAIL|--- FAIL|not ok)|[Ee]xpected")


class Fix(NamedTuple):
    proposal: Proposal
    patch: bytes
    run: Run


@dataclass
class Solver:
    client: Client
    model: ChatModel
    workspace: Workspace
    runner: CommandRunner
    task: str
    audience: Audience
    say: Callable[[str], None]
    warn: Callable[[str], None]
    attempts: int = 3
    edit_tests: bool = False

    _session_id: str = field(init=False)
    _revision: Revision = field(init=False)
    _baseline: Run = field(init=False)
    _began: float = field(init=False, default_factory=time.monotonic)
    _tokens: int = field(init=False, default=0)
    _attempt_ids: list[str] = field(init=False, default_factory=list)
    _failures: list[prompt.FailedAnswer] = field(init=False, default_factory=list)
    _requested: list[str] = field(init=False, default_factory=list)
    _tested: set[bytes] = field(init=False, default_factory=set)

    async def solve(self, deliver: Callable[[bytes], None]) -> Memory | None:
        """Return the fix's memory, or None. `deliver` gets the patch before any upload, so an outage cannot lose it."""
        if not self.runner.sandboxed:
            self.workspace.check_unsandboxed(self.runner.command)
        self._revision = revision(self.workspace.project.root)
        self._baseline = await self._reproduce()
        started = await self.client.start_session(
            conceal(self.task),
            project=self.workspace.project.root.name,
            client="solve",
            visibility=self.audience.visibility,
            team=self.audience.team,
        )
        self._session_id = started.session.id
        try:
            for number in range(1, self.attempts + 1):
                self.say(f"Attempt {number} of {self.attempts}: asking {self.model.name}.")
                if fix := await self._attempt():
                    deliver(fix.patch)
                    await self._record(fix.proposal, fix.run, None)
                    return await self._remember(fix, number)
            return None
        finally:
            with suppress(ClientError):
                await self.client.end_session(self._session_id)

    async def _reproduce(self) -> Run:
        run = await self._test({}, self._revision)
        self.say(f"Before any change: {run.summary}")
        if run.evidence["fault"] == "SANDBOX":
            if not run.evidence["tests_run"]:
                raise Refused(" ".join(run.remarks))
            self.warn(" ".join([*run.remarks, "Tests did run, so solve goes on."]))
        if run.evidence["exit_code"] == 0:
            raise Refused("The command already succeeds, so it could not show that a patch works. Add a failing test.")
        return run

    async def _attempt(self) -> Fix | None:
        proposal = Proposal()
        try:
            proposal = await self._propose()
            changes = self.workspace.changes(proposal.edits)
            patch = self._checked_patch(changes)
        except BadProposal as problem:
            # Not recorded: a reply that was never tested says nothing about its approach.
            self.say(f"  Not tested: {problem}")
            self._failures.append(prompt.FailedAnswer(proposal.approach, str(problem)))
            return None

        self.say(f"  {conceal(proposal.approach)[:300]}")
        diff_hash = hashlib.sha256((self._revision.diff_hash or "").encode() + patch).hexdigest()
        run = await self._test(changes, self._revision._replace(diff_hash=diff_hash))
        if run.verdict != "PASSED":
            self.say(f"  {' '.join([run.summary, *run.remarks])}")
            error = "\n".join([*run.remarks, run.output])
            if self._broken_by_patch(run):
                # No evidence is sent: with it the attempt would be INCONCLUSIVE, and recall warns only of FAILED ones.
                await self._record(
                    proposal, None, f"The tests ran before this patch, but not properly with it.\n{_error_lines(run)}"
                )
            else:
                await self._record(proposal, run, _error_lines(run))
        elif lost := guard.lost_tests(self._baseline, run):
            error = f"The tests passed only because {lost} of {self._baseline.evidence['tests_run']} no longer ran."
            self.say(f"  {error}")
            await self._record(proposal, None, error)  # Without the evidence, which would mark it as passed.
        else:
            self.say(f"  {run.summary}")
            return Fix(proposal, patch, run)
        self._failures.append(prompt.FailedAnswer(proposal.approach, error, conceal(patch.decode())))
        return None

    def _broken_by_patch(self, run: Run) -> bool:
        """Whether the patch made the run inconclusive, as when it breaks an import or loops for ever."""
        before = self._baseline.evidence
        ran_before = before["tests_run"] > 0 and before["fault"] != "TIMEOUT"
        cut_short = run.evidence["fault"] == "TIMEOUT" or guard.lost_tests(self._baseline, run) > 0
        return ran_before and cut_short and run.verdict == "INCONCLUSIVE" and run.evidence["fault"] != "SANDBOX"

    async def _propose(self) -> Proposal:
        await retrying(lambda: self.client.heartbeat(self._session_id))
        brief = await self.client.brief(
            self._problem, environment=self._baseline.environment, session_id=self._session_id
        )
        for _ in range(_READS_PER_ATTEMPT + 1):
            asked = prompt.messages(self.task, self._baseline, brief, self._failures, self.workspace, self._requested)
            reply = await self.model.chat(asked)
            self._tokens += reply.tokens
            if reply.cut_off:
                self.warn(f"{CUT_OFF} {RAISE_THE_LIMIT}")
            proposal = parse(reply)
            if proposal.edits:
                return proposal
            self._requested += proposal.read
        raise BadProposal(f"Files may be requested only {_READS_PER_ATTEMPT} times in a row. Answer with edits.")

    def _checked_patch(self, changes: Changes) -> bytes:
        """The patch for `changes`. Raises `BadProposal` if the guard refuses it or it was tested before."""
        guard.check(changes, self.workspace, self.runner.command, self._baseline, edit_tests=self.edit_tests)
        patch = self.workspace.patch(changes)
        if patch in self._tested:
            raise BadProposal("The same patch has already failed.")
        self._tested.add(patch)
        return patch

    async def _test(self, changes: Changes, tested: Revision) -> Run:
        with self.workspace.copy(changes, sandboxed=self.runner.sandboxed) as project:
            return await self.runner.run(project, tested)

    async def _record(self, proposal: Proposal, run: Run | None, error: str | None) -> None:
        attempt = await retrying(
            lambda: self.client.record_attempt(
                self._problem,
                _fitted(proposal.approach, SHORT_TEXT) or "Undescribed",
                run is not None and run.evidence["exit_code"] == 0,
                category=_category(proposal),
                agent=_fitted(f"solve/{self.model.name}", NAME),
                error=error and fit(error, LONG_TEXT),
                evidence=run.evidence if run else None,
                environment=self._baseline.environment,
                session_id=self._session_id,
                visibility=self.audience.visibility,
                team=self.audience.team,
            )
        )
        self._attempt_ids.append(attempt.id)

    async def _remember(self, fix: Fix, attempts: int) -> Memory:
        proposal, key = fix.proposal, uuid.uuid4().hex
        patch = conceal(fix.patch.decode())
        shown = patch if len(patch) <= _MAX_STORED_PATCH else f"{fit(patch, _MAX_STORED_PATCH)}\n(cut short)"
        parts = [_fitted(proposal.approach, SHORT_TEXT), _fitted(proposal.diagnosis, SHORT_TEXT), shown]
        lesson = _fitted(proposal.lesson, SHORT_TEXT) or parts[1] or parts[0]
        minutes = math.ceil((time.monotonic() - self._began) / 60)
        return await retrying(
            lambda: self.client.remember(
                self._problem,
                fit("\n\n".join(filter(None, parts)), LONG_TEXT),
                category=_category(proposal),
                lessons=[LessonInput(kind="TIP", text=lesson)] if lesson else None,
                attempt_ids=list(dict.fromkeys(self._attempt_ids)),
                attempts=attempts,
                tokens=self._tokens or None,
                effort_minutes=minutes,
                session_id=self._session_id,
                environment=fix.run.environment,
                visibility=self.audience.visibility,
                team=self.audience.team,
                idempotency_key=key,
            )
        )

    @property
    def _problem(self) -> str:
        return _fitted(f"{conceal(self.task)}\n\n{_error_lines(self._baseline)}", SHORT_TEXT)


def _error_lines(run: Run) -> str:
    """Up to six lines of a failed run's output that someone with the same problem would search for."""
    lines = [line for line in run.output.splitlines() if line.strip()]
    errors = [line for line in lines if _ERROR_LINE.search(line)] or lines[-5:]
    if run.evidence["fault"] or not errors:
        errors = [*run.remarks, *errors]
    return "\n".join(list(dict.fromkeys(line.strip()[:200] for line in errors))[:6]) or run.summary


def _category(proposal: Proposal) -> str | None:
    return _fitted("-".join(re.findall(r"\w+", conceal(proposal.category).lower())), NAME) or None


def _fitted(text: str, limit: int) -> str:
    return fit(conceal(text).strip(), limit)
