"""`mycelium brain`: what the org as a whole knows."""

from typing import TYPE_CHECKING, Annotated

from mycelium.cli.declaration import command, group
from mycelium.cli.options import Components, First, OnComponent, Since, Until, arg, opt, text

if TYPE_CHECKING:
    from mycelium.adapters.client import Client

app = group("Experts, knowledge at risk, gaps and savings.")


@command(app)
async def experts(
    client: "Client", topic: Annotated[str, text("The subject.")], components: Components = None, first: First = 5
) -> object:
    """Name the people who know most about something."""
    return await client.experts(topic, components=components, first=first)


@command(app)
async def at_risk(client: "Client", component: OnComponent = None, first: First = 20) -> object:
    """List the fixes that only one person knows."""
    return await client.knowledge_at_risk(component=component, first=first)


@command(app)
async def risk_by_component(client: "Client", first: First = 20) -> object:
    """Total those fixes for each component."""
    return await client.risk_by_component(first=first)


@command(app)
async def if_left(client: "Client", person: Annotated[str, arg("Their name.")]) -> object:
    """Show what only this person knows."""
    return await client.if_left(person)


@command(app)
async def gaps(
    client: "Client", min_times_asked: Annotated[int, opt("Asked at least this often.")] = 2, first: First = 20
) -> object:
    """List what people keep asking and nobody answers."""
    return await client.knowledge_gaps(min_times_asked=min_times_asked, first=first)


@command(app)
async def savings(
    client: "Client",
    by_team: Annotated[bool, opt("One line for each team.", "--by-team")] = False,
    since: Since = None,
    until: Until = None,
) -> object:
    """Estimate the time and tokens that reuse has saved."""
    if by_team:
        return await client.savings(since=since, until=until)
    return await client.total_savings(since=since, until=until)


@command(app)
async def learning(client: "Client", since: Since = None, until: Until = None) -> object:
    """Show which teams reuse which teams' fixes."""
    return await client.team_learning(since=since, until=until)
