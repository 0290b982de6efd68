"""Extracts the text to search for from a prompt or a command's output, and scrubs it.

Text is scrubbed before it is truncated, because a cut could remove a `<private>` tag or a secret's telltale prefix.
Scrubbing megabytes would outlast a hook, so only whole lines far from what is kept are dropped before that.
"""

import re

_TAIL_CHARACTERS = 50_000
_MAX_TASK_CHARACTERS = 2_000
_SCRUBBED_CHARACTERS = 250_000

_CLIENT_MESSAGE = r"\s*<(?:task-notification|hook_prompt|system-reminder|command-|local-command|mycelium)"
_PLEASANTRY = (
    r"a|again|ahead|all|and|carry|cheers|continue|cool|do|done|fine|go|good|great|hello|hey|hi|is|it|lgtm|looks|lot"
    r"|morning|much|nice|no|now|ok|okay|on|perfect|please|s|so|sounds|sure|thank|thanks|that|there|very|yep|yes|you"
)


def task_in(prompt: str) -> str:
    """The task in a prompt. Empty if it has none: a pleasantry, a bare slash command, or a client-generated message."""
    from mycelium.common.scrubbing import fit, scrub

    if re.match(_CLIENT_MESSAGE, prompt):
        return ""
    if (end := prompt.find("\n", _SCRUBBED_CHARACTERS)) > 0:
        prompt = prompt[:end]
    text = fit(re.sub(r"\A\s*/[\w:-]+(?!\S)", "", scrub(prompt)).strip(), _MAX_TASK_CHARACTERS)
    words = [word for word in re.findall(r"[^\W_]+", text.lower()) if not re.fullmatch(_PLEASANTRY, word)]
    unspaced = any(len(word) >= 6 and word[0] >= "\u0e00" for word in words)  # As in Thai, Chinese or Japanese.
    return text if len(words) >= 2 or unspaced else ""


def reads_as_failure(output: str) -> bool:
    from mycelium.adapters.hooks import outputs

    return outputs.verdict(output) in ("failed", "errors")


def error_in(output: str) -> str:
    """Up to five lines of `output` that say why it failed, the most informative first."""
    from mycelium.adapters.hooks.root_cause import causes
    from mycelium.common.log_lines import COLOUR
    from mycelium.common.scrubbing import scrub

    if len(output) > _SCRUBBED_CHARACTERS and "private>" not in output.lower():
        output = output[output.rfind("\n", 0, -_SCRUBBED_CHARACTERS) + 1 :]
    # Split at the closing tag too, because the client may have truncated `<private>` away.
    public = re.split(r"(?i)</private>", scrub(re.sub(f"(?=\x1b){COLOUR.pattern}", "", output)))[-1]
    text = re.sub(r"\AExit code \d+", "", public[-_TAIL_CHARACTERS:])
    return "\n".join(causes([line[:400] for line in text.splitlines() if line.strip()]))
