"""The hook formats of Claude Code, Codex and Cursor: parses their input, and formats the output that each expects."""

import json
import re
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from mycelium.adapters.hooks import replies
from mycelium.adapters.local import connected, files
from mycelium.adapters.local.repo import Repo

Phase = Literal["prompt", "tool", "compact", "start", "stop", "end"]

_PHASES: dict[str, Phase] = {
    "userpromptsubmit": "prompt",
    "beforesubmitprompt": "prompt",
    "posttooluse": "tool",
    "posttoolusefailure": "tool",
    "afterfileedit": "tool",
    "precompact": "compact",
    "sessionstart": "start",
    "subagentstart": "start",
    "stop": "stop",
    "sessionend": "end",
}
_EDIT_TOOLS = {"Edit", "MultiEdit", "Write", "NotebookEdit", "Delete"}
_OUR_TOOL = rf"(?:.*[_:.])?(?:{'|'.join(replies.TOOLS)})"
_SHELL_TOOLS = {"Bash", "Shell"}
_WRITING = r">(?!&| ?/dev/null)|\s-[a-zA-Z]*i|--in-place|\btee\b|\s-(?:exec|delete|o)\b"
"""What lets a program that shows text change a file, as in `sed -i` or `cat > file`."""
_VIEWER = r"\b(?:cat|bat|nl|head|tail|sed)\b"
_MAX_WORDS_READ = 10
_LONGEST_PATH = 4_096
_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$"


class HookCall:
    """The input of one hook invocation. Clients change formats, so a missing or mistyped field reads as empty."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields
        self._input = _object(fields.get("tool_input"))
        self.event = _text(fields, "hook_event_name")
        self.phase = _PHASES.get(self.event.lower())
        self.run_id = _text(fields, "conversation_id", "session_id")
        self.prompt = _text(fields, "prompt")
        self.tool = _text(fields, "tool_name")
        self.command = _text(self._input, "command") if self.ran_command else ""
        self.agent_id = _text(fields, "agent_id")
        """Empty for the main agent."""
        self.in_subagent = bool(self.agent_id)
        self.compacted = self.phase == "compact" or (self.phase == "start" and fields.get("source") == "compact")
        if "cursor_version" in fields or "conversation_id" in fields:
            self.client = "cursor"
        elif "turn_id" in fields or _text(fields, "transcript_path").rpartition("/")[2].startswith("rollout-"):
            self.client = "codex"  # Its events outside a turn have no `turn_id`.
        else:
            self.client = "claude-code"

    @property
    def folders(self) -> list[str]:
        roots = self._fields.get("workspace_roots")
        named = [self._fields.get("cwd"), *(roots if isinstance(roots, list) else ())]
        return [folder for folder in named if folder and isinstance(folder, str)]

    def connected_files(self, paths: list[str]) -> list[tuple[Repo, str]]:
        """The repository of each path that is in a connected one, and the path from its root."""
        located = (files.locate(Path(*self.folders[:1], path)) for path in paths if len(path) <= _LONGEST_PATH)
        found = [(file.repo, file.path) for file in located if file and file.repo and connected.has(file.repo)]
        return [(repo, path) for repo, path in found if files.is_reportable(path)]

    @property
    def ran_command(self) -> bool:
        return self.tool in _SHELL_TOOLS

    @cached_property
    def may_write(self) -> bool:
        """Whether the tool is a shell command that may have changed files."""
        if not self.command:
            return False
        from mycelium.adapters.hooks.commands import only_reads

        return not only_reads(self.command) or re.search(_WRITING, self.command) is not None

    @property
    def repos_entered(self) -> list[Repo]:
        """The connected checkouts that a shell command went into with `cd`."""
        from mycelium.adapters.hooks.shell import programs

        folders = [part.words[-1] for part in programs(self.command) if part.words[0] == "cd"][:_MAX_WORDS_READ]
        return [repo for repo, _ in self.connected_files([f"{folder}/any" for folder in folders])]

    @property
    def ran_git(self) -> bool:
        """A fetch or a push changes no file, but may show that work has been merged."""
        return re.search(r"\b(?:git|gh)\b", self.command) is not None

    @property
    def saved_memory(self) -> bool:
        by_command = re.search(r"\bmycelium (?:remember|draft complete) ", self.command)
        return (self.tool.endswith("remember") or bool(by_command)) and not self._failed

    @property
    def memory_saved_by_command(self) -> str:
        """The id that `mycelium remember` or `mycelium draft complete` printed, if one has just run."""
        found = self.command and self.saved_memory and re.search(r"\bmemory_[0-9a-f]+", self._printed)
        return found[0] if found else ""

    @property
    def reply(self) -> str:
        """The reply of the Mycelium MCP tool that just ran, if any. Seeing it proves that the client received it."""
        if not self._ran_our_tool:
            return ""
        return "\n".join(_strings([self._fields.get("tool_response"), self._fields.get("tool_output")]))

    @property
    def handle(self) -> str:
        """The run handle that a Mycelium tool just used: from its reply, or else from its `run` argument."""
        given = _text(self._input, "run") if self._ran_our_tool else ""
        return replies.handle_in(self.reply) or (given if re.fullmatch(r"session_[0-9a-f]+", given) else "")

    @property
    def _ran_our_tool(self) -> bool:
        return not self._failed and re.fullmatch(_OUR_TOOL, self.tool) is not None

    @property
    def open_to(self) -> list[str]:
        """The MCP transports on which this client sends no run id, so that the server must infer the hooks' run."""
        return {"claude-code": ["HTTP_TOOLS"], "cursor": ["HTTP_TOOLS", "STDIO_TOOLS"]}.get(self.client, [])

    @property
    def may_continue(self) -> bool:
        """Whether a stop hook may prompt the agent again: its work is over, and no stop hook has done so yet."""
        fields = self._fields
        again = fields.get("stop_hook_active") or fields.get("loop_count")
        return not again and not fields.get("background_tasks") and fields.get("status", "completed") == "completed"

    @property
    def edited(self) -> list[str]:
        if self._failed:
            return []
        if "*** Begin Patch" in (command := _text(self._input, "command")):
            return [path.strip() for path in re.findall(_PATCHED_FILE, command)]
        path = _text(self._input, "file_path", "notebook_path", "path") if self.tool in _EDIT_TOOLS else ""
        path = path or _text(self._fields, "file_path")
        return [path] if path else []

    @cached_property
    def read(self) -> list[str]:
        """Paths that may be of files that the agent has just read. Codex reads only through its shell."""
        if self.tool == "Read":
            return [_text(self._input, "file_path", "path")]
        if not re.search(_VIEWER, self.command):
            return []
        from mycelium.adapters.hooks.shell import programs

        viewers = (part.words for part in programs(self.command) if re.fullmatch(_VIEWER, part.words[0]))
        return [word for words in viewers for word in words[1:] if not word.startswith("-")][:_MAX_WORDS_READ]

    @property
    def read_range(self) -> slice:
        """The lines that were read, counted from 0."""
        first, count = (value if isinstance(value := self._input.get(n), int) else 0 for n in ("offset", "limit"))
        return slice(max(first - 1, 0), max(first - 1, 0) + count if count > 0 else None)

    @cached_property
    def failure(self) -> str:
        """The output of a command that failed, by its exit code or else by what it printed."""
        if not self.ran_command or self._was_stopped:
            return ""
        output = self._printed
        if self._exit_code or not output:
            return output
        from mycelium.adapters.hooks import results

        return output if results.shows_failure(self.command, output, exited_0=self._exit_code == 0) else ""

    @cached_property
    def passed(self) -> bool:
        """Whether a test or build ran to its end and showed no failure."""
        in_background = self._input.get("run_in_background") or self._result.get("backgroundTaskId")
        if not self.command or self._was_stopped or in_background or self._exit_code or self.failure:
            return False
        from mycelium.adapters.hooks import results

        return results.shows_pass(self.command, self._printed, exited_0=self._exit_code == 0)

    @cached_property
    def _result(self) -> dict[str, Any]:
        """A command's result in Claude Code or Cursor. Codex gives only text, which may happen to be JSON."""
        response = self._fields.get("tool_response")
        return response if isinstance(response, dict) else _object(self._fields.get("tool_output"))

    @property
    def _printed(self) -> str:
        if self._failed:
            return _text(self._fields, "error", "error_message")
        if not self._result:
            return _text(self._fields, "tool_response", "tool_output")
        return "\n".join(filter(None, (_text(self._result, name) for name in ("output", "stdout", "stderr"))))

    @property
    def _exit_code(self) -> int | None:
        """None if the client does not say. Claude Code says only whether it was 0, by its choice of event."""
        if self._failed:
            return 1
        if isinstance(code := self._result.get("exitCode"), int):
            return code
        return 0 if self.client == "claude-code" and not self._result.get("returnCodeInterpretation") else None

    @property
    def _was_stopped(self) -> bool:
        denied = self._fields.get("failure_type") == "permission_denied"
        return bool(denied or self._fields.get("is_interrupt") or self._result.get("interrupted"))

    @property
    def _failed(self) -> bool:
        return self.event.endswith("Failure")

    @property
    def accepts_context(self) -> bool:
        """Whether output reaches the agent that caused this hook, be it the main agent or a subagent."""
        if self.client == "cursor" and (self.phase == "start" or self.event == "afterFileEdit"):
            return False
        return self.phase in ("prompt", "tool", "start")

    def output(self, text: str) -> str:
        """The JSON to print so that this client shows `text` to the model."""
        cursor = self.client == "cursor"
        reply: dict[str, object]
        if self.phase == "stop" and cursor:
            reply = {"followup_message": text}
        elif (
            self.phase == "stop" and self.client == "codex"
        ):  # It has no other way. Claude Code shows this as an error.
            reply = {"decision": "block", "reason": text}
        elif cursor:
            reply = {"additional_context": text, **({"continue": True} if self.phase == "prompt" else {})}
        else:
            reply = {"hookSpecificOutput": {"hookEventName": self.event, "additionalContext": text}}
        return json.dumps(reply) + "\n"


def _text(fields: dict[str, Any], *names: str) -> str:
    return next((value for name in names if isinstance(value := fields.get(name), str) and value), "")


def _strings(value: object) -> list[str]:
    """Every string inside `value`. Clients wrap a tool's reply in different ways, some as JSON within JSON."""
    if isinstance(value, str):
        try:
            return _strings(json.loads(value)) if value.startswith(("{", "[", '"')) else [value]
        except (ValueError, RecursionError):
            return [value]
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [text for part in parts for text in _strings(part)]


def _object(value: object) -> dict[str, Any]:
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}
