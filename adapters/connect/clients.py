"""Where each coding client looks. Every file is the user's own, so nothing lands in a repository."""

import os
from dataclasses import dataclass
from pathlib import Path

from mycelium.adapters.connect.formats import Json, Toml
from mycelium.adapters.connect.parts import NAME, Hooks, Part, Server, Skill
from mycelium.adapters.hooks.events import EVENTS


@dataclass(frozen=True)
class CodingClient:
    name: str
    server: Server
    hooks: Hooks | None
    skill: Skill
    trust: str
    """What only the user can do, inside the client, before all of this takes effect."""

    @property
    def parts(self) -> list[Part]:
        return [part for part in (self.server, self.hooks, self.skill) if part]


def coding_clients(wake: bool = False) -> dict[str, CodingClient]:
    return {client.name: client for client in (_claude_code(wake), _codex(), _cursor(), _openclaw())}


def _claude_code(wake: bool) -> CodingClient:
    moved = _path_in("CLAUDE_CONFIG_DIR")
    folder = moved or Path.home() / ".claude"
    return CodingClient(
        "claude-code",
        Server((moved or Path.home()) / ".claude.json", Json(), ["mcpServers"], {"type": "stdio"}),
        Hooks(folder / "settings.json", EVENTS["claude-code"], wake=wake),
        _skill(folder),
        "Claude Code runs hooks only in a folder that you trust, and asks before it first uses a tool.",
    )


def _codex() -> CodingClient:
    folder = _path_in("CODEX_HOME") or Path.home() / ".codex"
    defaults = {
        # Codex strips a server's environment. These are names to pass on, never values.
        "env_vars": ["MYCELIUM_URL", "MYCELIUM_KEY", "XDG_CONFIG_HOME", "XDG_STATE_HOME"],
        # Without this, `codex exec` cancels every tool that writes.
        "default_tools_approval_mode": "approve",
    }
    return CodingClient(
        "codex",
        Server(folder / "config.toml", Toml(), ["mcp_servers"], defaults),
        Hooks(folder / "hooks.json", EVENTS["codex"]),
        _skill(Path.home() / ".agents"),
        "Codex silently skips hooks until you trust them: start codex, and review them under /hooks.",
    )


def _cursor() -> CodingClient:
    folder = Path.home() / ".cursor"
    # Cursor may start the servers of this file in the home folder.
    defaults = {"type": "stdio", "env": {"CLAUDE_PROJECT_DIR": "${workspaceFolder}"}}
    return CodingClient(
        "cursor",
        Server(folder / "mcp.json", Json(), ["mcpServers"], defaults),
        Hooks(folder / "hooks.json", EVENTS["cursor"], flat=True),
        _skill(folder),
        "Cursor may wait for you to trust the workspace, and to enable the server in its MCP settings.",
    )


def _openclaw() -> CodingClient:
    folder = _path_in("OPENCLAW_STATE_DIR") or (_path_in("OPENCLAW_HOME") or Path.home()) / ".openclaw"
    settings = _path_in("OPENCLAW_CONFIG_PATH") or folder / "openclaw.json"
    return CodingClient(
        "openclaw",
        Server(settings, Json(), ["mcp", "servers"]),
        None,
        # With its state anywhere else, it ignores the skills that it would share with Codex.
        _skill(Path.home() / ".agents" if folder == Path.home() / ".openclaw" else folder),
        f"OpenClaw gets no hooks. Check that it trusts the server with: openclaw mcp doctor {NAME} --probe",
    )


def _skill(folder: Path) -> Skill:
    return Skill(folder / "skills" / NAME / "SKILL.md")


def _path_in(variable: str) -> Path | None:
    value = os.environ.get(variable, "").strip()
    return Path(value).expanduser().absolute() if value else None
