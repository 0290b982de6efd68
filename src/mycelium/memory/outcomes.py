"""`reportOutcome`: someone used a memory, and says whether it worked."""

from pydantic import Field

from mycelium.gate import Change, Command, Result, mutation
from mycelium.gate.fields import OwnSession, Remark
from mycelium.graph import Guard
from mycelium.ids import new_id
from mycelium.memory.reading import STILL_THERE, KnownMemory
from mycelium.memory.records import Outcome
from mycelium.memory.storing import ADD_OUTCOMES, outcome_team

_REPORTS = Guard("outcome.by_person", "MATCH (:Memory {id: $memory})<-[:OF]-(o:Outcome) WHERE o.person_id = $person")


class ReportOutcome(Command):
    memory: KnownMemory = Field(alias="memory_id")
    worked: bool
    session: OwnSession | None = Field(None, alias="session_id")
    note: Remark = None


@mutation("reportOutcome", ReportOutcome)
async def report_outcome(change: Change, command: ReportOutcome) -> Result:
    caller, memory, session = change.caller, command.memory, command.session
    earlier = [outcome for outcome in memory.outcomes if outcome.person_id == caller.person.id]
    if not earlier or (earlier[-1].worked, earlier[-1].note) != (command.worked, command.note):
        at_work_on = session.component_ids if session else memory.component_ids
        outcome = Outcome(
            id=new_id("outcome"),
            created_at=change.now,
            memory_id=memory.id,
            person_id=caller.person.id,
            team_id=outcome_team(caller.person, [caller.directory.components[id] for id in at_work_on]),
            session_id=session.id if session else None,
            worked=command.worked,
            note=command.note,
        )
        change.require(STILL_THERE, ids=[memory.id])
        change.require(_REPORTS, len(earlier), memory=memory.id, person=caller.person.id)
        change.do_each(ADD_OUTCOMES, [outcome])
    return {"memory": memory.id}
