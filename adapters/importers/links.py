"""Web addresses of commits and files, in the forms that GitHub, GitLab, Gitea and Bitbucket serve."""

from urllib.parse import quote


def to_commit(project: str, sha: str) -> str | None:
    return _link(project, f"{'commits' if project.startswith('bitbucket.org/') else 'commit'}/{sha}")


def to_file(project: str, path: str) -> str | None:
    return _link(project, f"{'src' if project.startswith('bitbucket.org/') else 'blob'}/HEAD/{path}")


def _link(project: str, path: str) -> str | None:
    """A repository with no remote, or one named by an SSH alias, has no known host."""
    return f"https://{quote(f'{project}/{path}')}" if "." in project.partition("/")[0] else None
