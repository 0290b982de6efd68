"""The real Claude Code and Codex, each on a scratch laptop with a dummy key and no telemetry."""

import asyncio
import json
from pathlib import Path

from tests.clients.scripted import Messages, Responses
from tests.connect.laptop import Laptop

PACKAGES = Path(__file__).with_name("node_modules")
ENVIRONMENT = {
    "ANTHROPIC_API_KEY": "dummy",
    "SCRIPTED_KEY": "dummy",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_TELEMETRY": "1",
    "DISABLE_AUTOUPDATER": "1",
    "MYCELIUM_HOOK_SECONDS": "30",  # A busy test machine is no reason for the hook to give up.
}


class RealClient:
    def __init__(self, folder, url, key):
        self.laptop = Laptop(folder)
        self.laptop.env |= ENVIRONMENT
        self.laptop.log_in(url, key)
        self.laptop.mycelium("connect", self.NAME, "--yes").check_returncode()

    def run(self, *arguments, **env):
        """Runs the pinned program, never one from the PATH."""
        programs = sorted(PACKAGES.glob(self.PROGRAM))
        assert programs, f"{self.NAME} is not installed. Run: make clients"
        done = self.laptop.run(programs[0], *arguments, **env)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    async def turn(self, prompt, script=(), **options):
        """One whole turn. Gives the text of each request that the model received."""

        def play():
            with self.API(script) as api:
                self.prompt(prompt, api.url, **options)
            return api.received

        return await asyncio.to_thread(play)


class ClaudeCode(RealClient):
    NAME = "claude-code"
    PROGRAM = "@anthropic-ai/claude-code-*/claude"
    API = Messages

    def servers(self):
        # What the interactive client saves when the user trusts a folder. Without it, no server is checked.
        trust = {"projects": {str(self.laptop.clone): {"hasTrustDialogAccepted": True}}}
        self.laptop.write(".claude.json", json.dumps(self.laptop.json(".claude.json") | trust))
        with Messages() as api:
            return self.run("mcp", "list", ANTHROPIC_BASE_URL=api.url)

    def prompt(self, text, url, tools=(), flags=()):
        self.run("--print", text, *flags, "--allowedTools", "mcp__mycelium", *tools, ANTHROPIC_BASE_URL=url)


class Codex(RealClient):
    NAME = "codex"
    PROGRAM = "@openai/codex-*/vendor/*/bin/codex"
    API = Responses
    QUIET = ("analytics.enabled=false", "feedback.enabled=false", "features.plugins=false", "features.apps=false")

    def servers(self):
        return self.run("mcp", "list", *(f"--config={setting}" for setting in self.QUIET))

    def prompt(self, text, url, trusted=True, model="scripted", flags=()):
        settings = [
            *self.QUIET,
            "check_for_update_on_startup=false",
            "model_provider=scripted",
            f'model_providers.scripted={{name="scripted",base_url="{url}/v1",wire_api="responses",env_key="SCRIPTED_KEY"}}',
            # A scripted model answers at once, so on a busy machine it could call a tool before the server is up.
            "mcp_servers.mycelium.required=true",
            "mcp_servers.mycelium.startup_timeout_sec=60",
        ]
        # Stands for the user's review in the interactive client. The only hooks in this home are ours.
        trust = ["--dangerously-bypass-hook-trust"] if trusted else []
        self.run("exec", f"--model={model}", *trust, *flags, *(f"--config={setting}" for setting in settings), text)
