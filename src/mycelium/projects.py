"""What all spellings of one repository share."""

import re

from mycelium.ids import fold

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://")
_SCP_STYLE = re.compile(r"(?:[^/]*@([^/:@]+)|([^/:@.]+\.[^/:@]+)):(.*)", re.DOTALL)
# A password that was pasted unescaped can hold a slash. Digits after the colon are a port.
_CREDENTIALS = re.compile(r"\A(?:[^/:\[]*:(?!\d*/).*|[^/]*)@", re.DOTALL)


def project_key(project: str) -> str:
    """`host/path` for a repository's address, less its credentials, port and `.git`. Anything else is only folded."""
    key = fold(project).replace("\\", "/")
    if scheme := _SCHEME.match(key):
        address = _CREDENTIALS.sub("", key[scheme.end() :])
        host, _, path = re.split(r"[?#]", address)[0].partition("/")
        key = re.sub(r":\d*\Z", "", host) + "/" + path
    elif scp := _SCP_STYLE.fullmatch(key):
        key = f"{scp[1] or scp[2]}/{scp[3]}"
    return re.sub("/+", "/", key).rstrip("/").removesuffix(".git").rstrip("/")
