"""The commands that run tests on this machine, and record what they prove."""

import os
import shlex
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mycelium.cli import declare, remote, render

if TYPE_CHECKING:
    from mycelium.adapters.client import Attempt, Memory

top = typer.Typer()

_EXIT_CODES = {"PASSED": 0, "FAILED": 1, "INCONCLUSIVE": 3}
_SANDBOX = "Sandbox"

Command = Annotated[list[str], typer.Argument(help="The test command, after `--`. No shell reads it.")]
Labels = Annotated[list[str] | None, typer.Option("--env", help='Describes the environment, as in "postgres 16".')]
Junit = Annotated[Path | None, typer.Option(help="Count tests from the JUnit reports at this file, folder or glob.")]
Visibility = Annotated[
    Literal["org", "team", "private"] | None,
    typer.Option(case_sensitive=False, help="Who may read what is stored.", show_default="org, or team with --team"),
]
Team = Annotated[str | None, typer.Option(help="Which of your teams may read it.", show_default="your only team")]
Timeout = Annotated[float, typer.Option(help="Seconds for a run.", rich_help_panel=_SANDBOX)]
MemoryLimit = Annotated[int, typer.Option(min=0, help="MB for each process; 0 for no limit.", rich_help_panel=_SANDBOX)]
Network = Annotated[bool, typer.Option("--network", help="Allow the network.", rich_help_panel=_SANDBOX)]
Readable = Annotated[
    list[Path] | None,
    typer.Option("--read", exists=True, resolve_path=True, help="Another path to read.", rich_help_panel=_SANDBOX),
]
Writable = Annotated[
    list[Path] | None,
    typer.Option("--write", exists=True, resolve_path=True, help="Another path to write.", rich_help_panel=_SANDBOX),
]
Passed = Annotated[
    list[str] | None, typer.Option("--pass-env", help="The name of a variable to pass on.", rich_help_panel=_SANDBOX)
]
NoSandbox = Annotated[
    bool, typer.Option("--no-sandbox", help="Run as a subprocess with your own access.", rich_help_panel=_SANDBOX)
]


@declare.command(top, panel="Remember")
def verify(
    command: Command,
    memory: Annotated[str | None, typer.Option(help="The id of the memory that the tests judge.")] = None,
    task: Annotated[str | None, typer.Option(help="With no memory: the task.", show_default="the command")] = None,
    note: Annotated[str | None, typer.Option(help="What you did.")] = None,
    session: Annotated[str | None, typer.Option(help="The id of the session that did it.")] = None,
    visibility: Visibility = None,
    team: Team = None,
    env: Labels = None,
    junit: Junit = None,
    timeout: Timeout = 600,
    memory_limit: MemoryLimit = 4096,
    network: Network = False,
    read: Readable = None,
    write: Writable = None,
    pass_env: Passed = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Run tests and record them as evidence. Exits 0 if they passed, 1 if they failed, 3 if they prove nothing."""
    from mycelium.adapters.client import Client
    from mycelium.adapters.verify import bubblewrap, repository
    from mycelium.adapters.verify.audience import choose_audience
    from mycelium.adapters.verify.recording import Subject
    from mycelium.adapters.verify.trial import Place, Trial

    if memory is not None and (visibility or team is not None):
        remote.fail("--visibility and --team do not go with --memory: whoever can read a memory can read its evidence.")
    obstacle = None if no_sandbox else bubblewrap.why_unavailable()
    subject, place = Subject(memory, task, note, session), Place.here()
    trial = Trial(
        command,
        sandboxed=not (no_sandbox or obstacle),
        seconds=timeout,
        megabytes=memory_limit,
        network=network,
        readable=read or (),
        writable=write or (),
        passed_variables=pass_env or (),
        junit=junit,
        labels=env or (),
    )

    async def job(client: Client) -> str:
        trial.check(place)
        await subject.check(client)
        audience = await choose_audience(client, visibility, team)
        if obstacle:
            remote.warn(f"{obstacle}, so the command runs as a subprocess with your files and network.")
        run = await trial.run(place, repository.revision(place.root), _echo)
        remote.say("\n".join(["", run.summary, *run.remarks]))
        stored = await subject.record(client, run, audience)
        result = {"verdict": run.verdict, "remarks": run.remarks, "attempt" if memory is None else "memory": stored}
        render.tell(result, "\n".join(_recorded(stored, run.verdict)))
        return run.verdict

    raise typer.Exit(_EXIT_CODES[remote.run(job)])


@declare.command(top, panel="Remember")
def solve(
    task: Annotated[str, typer.Argument(help="What is wrong, in your words.")],
    command: Command,
    attempts: Annotated[int, typer.Option(min=1, max=50, help="How many patches to ask for.")] = 3,
    output: Annotated[Path | None, typer.Option(help="The new patch file.", show_default="a temporary file")] = None,
    edit_tests: Annotated[bool, typer.Option("--edit-tests", help="Let the model change tests.")] = False,
    visibility: Visibility = None,
    team: Team = None,
    env: Labels = None,
    junit: Junit = None,
    timeout: Timeout = 600,
    memory_limit: MemoryLimit = 4096,
    network: Network = False,
    read: Readable = None,
    pass_env: Passed = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Have a model fix failing tests in a scratch clone. Exits 0 with a tested patch, 1 without one."""
    from mycelium.adapters.client import Client
    from mycelium.adapters.llm import ChatModel
    from mycelium.adapters.solve.solver import Solver
    from mycelium.adapters.solve.workspace import Workspace
    from mycelium.adapters.verify import bubblewrap, recording
    from mycelium.adapters.verify.audience import choose_audience
    from mycelium.adapters.verify.trial import Place, Trial

    if not no_sandbox and (obstacle := bubblewrap.why_unavailable()):
        remote.fail(f"{obstacle}. --no-sandbox would run a model's code with your files and network.")
    if output and (os.path.lexists(output) or not (output.parent.is_dir() and os.access(output.parent, os.W_OK))):
        remote.fail(f"--output must be a new file in a folder that you can write to, and {output} is not.")
    model = ChatModel.from_environment()
    place = Place.here()
    trial = Trial(
        command,
        sandboxed=not no_sandbox,
        seconds=timeout,
        megabytes=memory_limit,
        network=network,
        readable=read or (),
        passed_variables=pass_env or (),
        junit=junit,
        labels=env or (),
    )

    def deliver(patch: bytes) -> None:
        saved = str(_save(patch, output))
        apply = ["git", "-C", str(place.root), "apply", saved]
        render.tell({"patch": saved}, f"Solved. Read the patch, then apply it:\n  {shlex.join(apply)}")

    async def job(client: Client) -> bool:
        trial.check(place)
        recording.check_text("The task", task)
        await recording.check_writer(client)
        audience = await choose_audience(client, visibility, team)
        with Workspace.of(place) as workspace:
            solver = Solver(
                client, model, workspace, trial, task, audience, remote.say, remote.warn, attempts, edit_tests
            )
            memory = await solver.solve(deliver)
        if memory:
            render.tell({"memory": memory}, f"Remembered as {memory.id}, which is {memory.status}.")
        else:
            render.tell({"patch": None}, "Not solved. Each patch that was tested is on record for whoever tries next.")
        return memory is not None

    raise typer.Exit(0 if remote.run(job) else remote.NEGATIVE)


def _echo(output: str) -> None:
    if not remote.as_json.get():
        print(output, end="", flush=True)


def _recorded(stored: "Attempt | Memory", verdict: str) -> Iterator[str]:
    from mycelium.adapters.client import Attempt

    if isinstance(stored, Attempt):
        yield f"Recorded attempt {stored.id} as {stored.result}."
        return
    yield f"Memory {stored.id} is {stored.status}, with confidence {stored.confidence.value:.2f}."
    if evidence := stored.outcomes[-1].evidence:
        yield f"Attested by {evidence.attested_by.name}{' (CI)' if evidence.by_ci else ''}."
        if verdict == "INCONCLUSIVE":
            yield "The run is recorded, and counts for nothing."
        elif not evidence.counts:
            yield "The run counts as a report only: this org takes proof from CI keys alone."


def _save(patch: bytes, output: Path | None) -> Path:
    """A patch that cannot go where it was asked for goes to a temporary file, and is not lost."""
    if output:
        try:
            with output.open("xb") as chosen:
                chosen.write(patch)
            return output.absolute()
        except OSError as error:
            remote.warn(f"Cannot write {output}: {error.strerror}.")
    with tempfile.NamedTemporaryFile(prefix="mycelium-", suffix=".patch", delete=False) as file:
        file.write(patch)
    return Path(file.name)
