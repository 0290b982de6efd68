"""Where a memory is from: its files, and web addresses in the forms that GitHub, GitLab, Gitea and Bitbucket serve."""

from collections.abc import Iterable
from urllib.parse import quote

from mycelium import limits


def files(paths: Iterable[str]) -> list[str]:
    """Those that the server takes. It gives the memory their components."""
    usable = [path for path in paths if path.strip() and len(path) <= limits.IDENTIFIER and path.isprintable()]
    return usable[: limits.FILES]


def commit_url(project: str, sha: str) -> str | None:
    return _link(project, f"{'commits' if project.startswith('bitbucket.org/') else 'commit'}/{sha}")


def file_url(project: str, path: str) -> str | None:
    return _link(project, f"{'src' if project.startswith('bitbucket.org/') else 'blob'}/HEAD/{path}")


def _link(project: str, path: str) -> str | None:
    """A repository with no remote, or one named by an SSH alias, has no known host."""
    return f"https://{quote(f'{project}/{path}')}" if "." in project.partition("/")[0] else None
