"""`mycelium org`: teams, people and components."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

from mycelium.cli import remote, render
from mycelium.cli.declaration import command, confirm, found, group, require_consent
from mycelium.cli.input_file import document
from mycelium.cli.options import After, DryRun, First, Yes, arg, operator_key, opt

if TYPE_CHECKING:
    from mycelium.adapters.client import Client, InputError, OrgSpec, OrgSpecPreview, Reorganised
    from mycelium.adapters.importers.problems import Problem

app = group("Create an org, look at it and change it.")

Spec = Annotated[Path, arg("YAML, JSON or TOML with `teams` and `dependencies`. `-` reads standard input.")]

_EDITS = {
    "teams": "teams",
    "people": "people",
    "components": "components",
    "expectedVersion": "expected_version",
    "addDependencies": "add_dependencies",
    "removeDependencies": "remove_dependencies",
}


def refuse(problems: "Sequence[Problem]", **details: Any) -> NoReturn:
    """End the command with every problem, each on a line of its own."""
    if remote.as_json.get():
        remote.fail("; ".join(map(str, problems)), problems=list(map(vars, problems)), **details)
    for problem in problems:
        remote.warn(str(problem))
    remote.fail("Nothing changed.")


@dataclass(frozen=True)
class _SpecFile:
    described: dict[str, Any]
    faults: "list[Problem]"
    """Those of its form, such as a misspelt field. The server finds the rest."""

    @classmethod
    def read(cls, path: Path) -> "_SpecFile":
        from mycelium.adapters.importers.org import spec
        from mycelium.adapters.importers.org.findings import Findings

        findings = Findings()
        described = spec.load(path, findings)
        for remark in findings.unmapped:
            remote.warn(str(remark))
        if findings.problems and not described.get("teams"):
            refuse(findings.problems)
        return cls(described, findings.problems)

    def refuse(self, errors: "Sequence[InputError]", **details: Any) -> NoReturn:
        """End the command with the file's faults and the server's, in order of line."""
        from mycelium.adapters.importers.org.spec import located

        if self.faults:  # They already cover a missing name, and may be why the spec as a whole is refused.
            errors = [error for error in errors if error.path and error.code != "EMPTY"]
        problems = sorted([*self.faults, *located(self.described, errors)], key=lambda problem: problem.line or 0)
        refuse(problems, errors=[error.model_dump() for error in errors], **details)


def _differences(change: Any) -> str:
    return "\n".join(map(render.line, change.differences)) if change and change.differences else "No differences."


def _changed(result: "Reorganised") -> str:
    return _differences(result.change)


@command(app, show="{admin_key}")
def create(slug: Annotated[str, arg("The org's short name.")], spec: Spec) -> object:
    """Create an org, and print its admin key, once. Takes MYCELIUM_OPERATOR_KEY, or asks for it."""
    from mycelium.adapters.client import Rejected

    file = _SpecFile.read(spec)

    async def job(operator: "Client") -> object:
        try:
            # Only an admin can preview. With no slug, the server checks a faulty spec and is sure to create nothing.
            return await operator.create_org("" if file.faults else slug, **file.described)
        except Rejected as rejected:
            errors = [error for error in rejected.errors if not (file.faults and error.path == ["slug"])]
            file.refuse(errors, receiptId=rejected.receipt_id)

    return remote.run(job, key=operator_key())


async def _preview(client: "Client", file: _SpecFile) -> "OrgSpecPreview":
    planned = await client.preview_org_spec(**file.described)
    if file.faults or planned.problems:
        file.refuse(planned.problems)
    return planned


def _text(current: "OrgSpec") -> str:
    return current.text.rstrip()


@command(app, "spec", show=_text)
async def current_spec(client: "Client") -> object:
    """Print the whole org as a spec, to edit and apply."""
    return await client.org_spec()


@command(app, show=_differences)
async def preview(client: "Client", spec: Spec) -> object:
    """Show what applying a spec would change."""
    return await _preview(client, _SpecFile.read(spec))


@command(app, show=_changed)
async def apply(client: "Client", spec: Spec, yes: Yes = False, dry_run: DryRun = False) -> object:
    """Make the org match a spec. Whatever the spec leaves out is retired."""
    file = _SpecFile.read(spec)
    planned = await _preview(client, file)
    confirm(f"change the org:\n{_differences(planned)}", yes or not planned.differences, dry_run)
    return await client.apply_org_spec(**file.described, expected_version=planned.directory_version)


@command(app, show=_changed)
async def change(
    client: "Client",
    edits: Annotated[Path, arg("JSON or YAML in the shape of the API's `ChangeOrgInput`. `-` reads standard input.")],
    yes: Yes = False,
    dry_run: DryRun = False,
) -> object:
    """Add, rename, move or retire some teams, people, components and dependencies.

    For example: `people: [{name: dee, add: true, teams: [payments]}, {name: ben, retired: true}]`.
    """
    given = document(edits, _EDITS)
    confirm(f"send these edits, which the server has yet to check: {render.as_json(given)}", yes, dry_run)
    return await client.change_org(**{_EDITS[name]: value for name, value in given.items()})


def _directory(org: dict[str, Any]) -> str:
    lines = [f"{org['slug']}, version {org['directoryVersion']}"]
    for team in org["teams"]:
        people = [person["name"] for person in org["people"] if team in person["teams"]]
        components = [component["name"] for component in org["components"] if component["team"] == team]
        lines += [team["name"], f"  people: {', '.join(people)}", f"  components: {', '.join(components)}"]
    return "\n".join(lines)


@command(app, show=_directory)
async def show(client: "Client") -> object:
    """Show the teams, with their people and components."""
    org = (await client.execute("{ org { slug directoryVersion requireCiEvidence maxKeyDays } }"))["org"]
    org["teams"] = await client.directory("teams", "name")
    org["people"] = await client.directory("people", "name teams { name }")
    org["components"] = await client.directory("components", "name team { name }")
    return org


@command(app)
async def set_policy(
    client: "Client",
    require_ci_evidence: Annotated[bool | None, opt("Whether only a CI key's test runs verify a fix.")] = None,
    max_key_days: Annotated[int | None, opt("The longest lifetime of a key, or 0 for none.", min=0)] = None,
    make_recovery_key: Annotated[
        bool, opt("Make the key that you are using the org's recovery key.", "--make-recovery-key")
    ] = False,
    yes: Yes = False,
) -> object:
    """Change the org's policies. Those that you omit stay as they are."""
    if require_ci_evidence is None and max_key_days is None and not make_recovery_key:
        remote.fail("Name a policy to set. `--help` lists them.")
    if max_key_days and max_key_days < ((await client.org()).max_key_days or math.inf):
        action = f"make every key but the recovery key expire within {max_key_days} days. That cannot be undone."
        require_consent(action, yes)
    return await client.set_policy(
        require_ci_evidence=require_ci_evidence, max_key_days=max_key_days, make_recovery_key=make_recovery_key
    )


def _retired(result: dict[str, Any]) -> str:
    erasure = {"DONE": ", and what was private to them is erased", "UNDER_WAY": ". The server is still erasing"}
    return f"{result['person']} is retired{erasure.get(result['erasure'], '')}."


@command(app, show=_retired)
async def retire(
    client: "Client",
    person: Annotated[str, arg("Their name. They may be retired already.")],
    erase: Annotated[bool, opt("Also delete, for good, what only they and their agents could see.", "--erase")] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> object:
    """Retire a person: revoke their and their agents' keys, and end their sessions. What they shared stays."""
    known = await client.execute("query($name: String!) { org { person(name: $name) { name } } }", {"name": person})
    name = found(known["org"]["person"], f"person {person!r}")["name"]
    also = ", and delete all that was private to them and their agents. That cannot be undone" if erase else ""
    confirm(f"retire {name}{also}.", yes, dry_run)
    await client.change_org(people=[{"name": name, "retired": True}])
    if not erase:
        return {"person": name, "erasure": None}
    return {"person": name, "erasure": "DONE" if await client.erase_person(name) else "UNDER_WAY"}


@command(app)
async def history(client: "Client", first: First = 50, after: After = None) -> object:
    """List the changes that were made to the org."""
    return await client.org_history(first=first, after=after)
