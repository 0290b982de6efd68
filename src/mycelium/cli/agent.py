"""`mycelium agent`: named agents."""

from typing import TYPE_CHECKING, Annotated

import typer

from mycelium.cli import remote

if TYPE_CHECKING:
    from mycelium.adapters.client import Client

NO_REPLY = 3

app = typer.Typer(help="Create a named agent, or call on one.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The agent's name.")]


@app.command()
def create(name: Name, description: Annotated[str | None, typer.Option(help="What it is for.")] = None) -> None:
    """Create an agent that you answer for, and print its key. The key is shown only once."""
    typer.echo(remote.run(lambda client: client.create_agent(name, description=description)).key)


@app.command()
def invoke(
    name: Name,
    text: Annotated[str, typer.Argument(help="What to say to it.")],
    room: Annotated[str, typer.Option(help="The room to say it in.")],
    timeout: Annotated[float, typer.Option(min=0, help="Seconds to wait for the reply.")] = 300,
) -> None:
    """Mention an agent in a room, and print its reply. Exits 3 if none comes in time."""
    import asyncio
    from contextlib import aclosing, suppress

    async def job(client: "Client") -> str | None:
        handle = name.removeprefix("@")
        found = await client.execute(
            "query($name: String!) { org { person(name: $name) { id active } } }", {"name": handle}
        )
        if not (agent := found["org"]["person"]) or not agent["active"]:
            remote.fail(f"There is no active agent or person named {handle!r}.")
        if agent["id"] == getattr((await client.viewer()).person, "id", None):
            remote.fail(f"This key is {handle}'s own, so nobody would hear it.")
        before = (await client.activity(first=1)).nodes
        sent = await client.post_message(room, f"@{handle} {text}")
        start = before[0].cursor if before else (await client.activity(first=500)).nodes[-1].cursor
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout), aclosing(client.follow_room(room, start)) as stream:
                async for activity in stream:
                    said = activity.message
                    if said and said.author.id == agent["id"] and said.reply_to_id == sent.id:
                        return said.text
        return None

    if (reply := remote.run(job)) is None:
        remote.fail(f"{name} did not reply within {timeout:g} seconds. The mention stays in its inbox.", NO_REPLY)
    remote.say(reply)
