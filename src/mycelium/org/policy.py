"""What an org's admins may decide for it."""

from mycelium.caller import Role
from mycelium.gate import Change, Command, Result, mutation
from mycelium.graph import Step

_UPDATE = Step("org.update", "MATCH (o:Org) SET o += $changes")


class SetPolicy(Command):
    require_ci_evidence: bool | None = None


@mutation("setPolicy", SetPolicy, roles={Role.ADMIN})
async def set_policy(change: Change, command: SetPolicy) -> Result:
    if changes := command.model_dump(exclude_none=True):
        change.do(_UPDATE, changes=changes)
    return {"slug": change.caller.org.slug}
