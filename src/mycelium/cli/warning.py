"""`mycelium warning`: the warnings that hooks, tools and checks have given."""

from typing import TYPE_CHECKING, Annotated

from mycelium.cli.declaration import command, group
from mycelium.cli.options import After, First, Id, InProject, opt, text

if TYPE_CHECKING:
    from mycelium.adapters.client import Client, CodeWarning, GivenWarning

app = group("See the warnings that were given, and override your own.")


def subject_of(warning: "CodeWarning | GivenWarning") -> str:
    return warning.memory.title if warning.memory else warning.attempt.approach if warning.attempt else ""


def _line(warning: "GivenWarning") -> str:
    subject = subject_of(warning)
    whom = f"{warning.person.name} in {warning.path}" + (f" on {warning.branch}" if warning.branch else "")
    overridden = f" Overridden: {warning.override_reason}" if warning.overridden_at else ""
    return " ".join(f"{warning.id} {warning.at.date()} {whom}, {warning.kind}: {subject}.{overridden}".split())


@command(app, "list", show=_line)
async def warnings(
    client: "Client",
    person: Annotated[str | None, opt("Only those given to this person.")] = None,
    mine: Annotated[bool, opt("Only those given to you.", "--mine")] = False,
    project: InProject = None,
    file: Annotated[str | None, opt("With --project: only those in this file.")] = None,
    subject: Annotated[str | None, opt("Only those about the memory or attempt with this id.")] = None,
    overridden: Annotated[bool | None, opt("Only those that were overridden, or only the others.")] = None,
    first: First = 50,
    after: After = None,
) -> object:
    """List the warnings that were given, newest first."""
    return await client.warnings(
        person=person,
        mine=mine,
        project=project,
        file=file,
        subject_id=subject,
        overridden=overridden,
        first=first,
        after=after,
    )


@command(app, show=_line)
async def override(
    client: "Client", id: Id, reason: Annotated[str, text("Why. It supersedes the fix once the work is merged.")]
) -> object:
    """Override a warning that you were given, without its checkout."""
    return await client.override_given_warning(id, reason)
