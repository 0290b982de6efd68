"""Arguments and options that several commands share, and the parsers for their values."""

import os
import re
import sys
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from mycelium.cli import remote

if TYPE_CHECKING:
    from mycelium.adapters.llm import ChatModel

_UNITS = {"m": timedelta(minutes=1), "h": timedelta(hours=1), "d": timedelta(days=1)}


def arg(help: str) -> Any:
    return typer.Argument(help=help, show_default=False)


def opt(help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, case_sensitive=False, **settings)


def text(help: str) -> Any:
    return typer.Argument(help=f"{help} `-` reads standard input.", show_default=False, callback=_read_stdin_if_dash)


def text_opt(help: str) -> Any:
    return opt(f"{help} `-` reads standard input.", callback=_read_stdin_if_dash)


def time_opt(help: str) -> Any:
    return opt(help, parser=_parse_time, metavar="TIME")


def past_time_opt(help: str) -> Any:
    return opt(help, parser=lambda value: _parse_time(value, ago=True), metavar="TIME")


def _read_stdin_if_dash(context: typer.Context, value: str | None) -> str | None:
    if value != "-" or context.resilient_parsing:
        return value
    if context.meta.get("read_stdin"):
        raise typer.BadParameter("Only one value can come from standard input.")
    context.meta["read_stdin"] = True
    from mycelium.adapters.local.text import encoding_of
    from mycelium.common import limits

    content = sys.stdin.buffer.read(limits.BODY_BYTES + 1)
    if len(content) > limits.BODY_BYTES:
        raise typer.BadParameter(f"Standard input has more than {limits.BODY_BYTES:,} bytes.")
    # Invalid bytes are replaced and not refused, since piped logs often have some.
    return content.decode(encoding_of(content), "replace").removeprefix("\ufeff")


def _parse_time(value: str, *, ago: bool = False) -> datetime:
    try:
        if span := re.fullmatch(r"(\d+)([mhd])", value):
            return datetime.now().astimezone() + int(span[1]) * _UNITS[span[2]] * (-1 if ago else 1)
        return datetime.fromisoformat(value).astimezone()
    except (ValueError, OverflowError):
        raise typer.BadParameter(
            "Write it like 2030-01-31 or 2030-01-31T09:00+01:00, or as a span like 90d, 2h or 30m."
        ) from None


def pair(value: str, shape: str) -> tuple[str, str]:
    left, equals, right = value.partition("=")
    if not equals:
        remote.fail(f"{value!r} should look like {shape}.")
    return left.strip(), right.strip()


def configured_model() -> "ChatModel | None":
    """The language model from MYCELIUM_LLM_*, or None if none is set. Fails if the settings are incomplete."""
    from mycelium.adapters.llm import ChatModel, ModelError

    if not any(os.environ.get(f"MYCELIUM_LLM_{part}", "").strip() for part in ("URL", "MODEL")):
        return None
    try:
        return ChatModel.from_environment()
    except ModelError as error:
        remote.fail(str(error))


def secret(prompt: str) -> str:
    """Read a secret from a hidden prompt, or from standard input if that is not a terminal."""
    return str(typer.prompt(prompt, hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()).strip()


def operator_key(*, can_ask: bool = True) -> str:
    if not (key := os.environ.get("MYCELIUM_OPERATOR_KEY", "").strip() or (can_ask and secret("Operator key"))):
        remote.fail("No operator key: set MYCELIUM_OPERATOR_KEY.")
    return key


Id = Annotated[str, arg("Its id.")]
RoomName = Annotated[str, arg("The room's name.")]
Session = Annotated[
    str, opt("A session of yours.", envvar="MYCELIUM_SESSION", show_default="your command-line session")
]
OptionalSession = Annotated[str | None, opt("The session that this is part of.", envvar="MYCELIUM_SESSION")]
Mine = Annotated[bool, opt("Only your own.", "--mine")]
OfPerson = Annotated[str | None, opt("Only this person's.")]
First = Annotated[int, opt("How many to show.", min=1)]
After = Annotated[str | None, opt("Continue after this cursor, from an earlier page.")]
Since = Annotated[datetime | None, past_time_opt("From this time on: a date, or a span ago such as 7d.")]
Until = Annotated[datetime | None, past_time_opt("Before this time.")]
Order = Annotated[Literal["NEWEST_FIRST", "OLDEST_FIRST"], opt("Which end to start from.")]
Components = Annotated[list[str] | None, opt("A component that it concerns. Repeatable.", "--component")]
OnComponent = Annotated[str | None, opt("Only on this component.")]
InProject = Annotated[str | None, opt("Only in this repository.")]
Environment = Annotated[
    list[str] | None, opt('Describes the environment, as in "postgres 16". Repeatable.', "--environment")
]
Visibility = Annotated[
    Literal["ORG", "TEAM", "PRIVATE"] | None, opt("Who may see it.", show_default="org, or team with --team")
]
DerivedVisibility = Annotated[
    Literal["ORG", "TEAM", "PRIVATE"] | None,
    opt("Who may see it.", show_default="the narrowest of its session and the memories that it links to, or org"),
]
Team = Annotated[str | None, opt("Which of your teams may see it.")]
Reason = Annotated[str | None, opt("Why.")]
Expires = Annotated[datetime | None, time_opt("When it expires: a date, or a span such as 90d.")]
ForMe = Annotated[bool, opt("Only those that are for you.", "--for-me")]
Follow = Annotated[bool, opt("Keep running, and print new items as they arrive.", "--follow", "-f")]
Yes = Annotated[bool, opt("Do not ask first.", "--yes", "-y")]
DryRun = Annotated[bool, opt("Say what would happen, and change nothing.", "--dry-run")]


def audience(visibility: str | None, team: str | None) -> dict[str, Any]:
    """The API arguments for --visibility and --team. --team alone implies TEAM, so it never publishes to the org."""
    return {"visibility": visibility or ("ORG" if team is None else "TEAM"), "team": team}
