"""The pull request that is being checked, and a checkout that sees itself as that pull request's branch."""

import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import AliasPath, BaseModel, Field, ValidationError

from mycelium.adapters import forge
from mycelium.adapters.client import Client
from mycelium.adapters.errors import Refused
from mycelium.adapters.forge.records import Sha
from mycelium.adapters.importers import open_pulls
from mycelium.adapters.local.checkout import Checkout

NO_TOKEN = "There is no token for this repository's host. See docs/reference/pull-requests.md for the variables."


class Proposal(BaseModel, frozen=True, validate_by_name=True):
    """The aliases are paths in the event of an Actions job."""

    number: int = Field(validation_alias=AliasPath("pull_request", "number"))
    branch: str = Field(validation_alias=AliasPath("pull_request", "head", "ref"))
    base: str = Field(validation_alias=AliasPath("pull_request", "base", "ref"))
    head_sha: Sha = Field("", validation_alias=AliasPath("pull_request", "head", "sha"))
    author: str | None = Field(None, validation_alias=AliasPath("pull_request", "user", "login"))
    source: str | None = Field(None, validation_alias=AliasPath("pull_request", "head", "repo", "full_name"))
    target: str | None = Field(None, validation_alias=AliasPath("pull_request", "base", "repo", "full_name"))
    default_branch: str | None = Field(None, validation_alias=AliasPath("repository", "default_branch"))

    @property
    def is_from_fork(self) -> bool:
        return self.source != self.target

    @property
    def trusted_author(self) -> str | None:
        """Anyone can open a pull request from a fork, with an account that is named like a colleague."""
        return None if self.is_from_fork else self.author or None

    def is_own(self, encounter: dict[str, Any]) -> bool:
        """Whether an `Encounter` is with this pull request as imported, or with a checkout of its branch."""
        if encounter["pullRequest"]:
            return bool(encounter["pullRequest"]["number"] == self.number)
        return encounter["branch"] == self.branch and self.branch not in (self.base, self.default_branch)


def of_job() -> Proposal | None:
    """The pull request that an Actions job runs for, from its event or else from its variables."""
    with suppress(KeyError, OSError, ValidationError):
        return Proposal.model_validate_json(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    ref, branch, base = (os.environ.get(f"GITHUB_{name}", "") for name in ("REF", "HEAD_REF", "BASE_REF"))
    number = re.fullmatch(r"refs/pull/(\d+)/\w+", ref)
    return Proposal(number=int(number[1]), branch=branch, base=base) if number and branch and base else None


async def on_forge(checkout: Checkout, number: int) -> Proposal:
    if not (hub := forge.find(checkout.repo.address)):
        raise Refused(NO_TOKEN)
    async with hub:
        repository, pull = await hub.repository(), await hub.pull_request(number)
    return Proposal(
        number=number,
        branch=pull.head.name,
        base=pull.base.name,
        head_sha=pull.head.sha,
        author=pull.author.login,
        source=pull.head.repository,
        target=pull.base.repository,
        default_branch=repository.default_branch,
    )


class ProposedCheckout(Checkout):
    """CI checks out a commit, often a trial merge, and no branch. The work is whatever the branch `against` lacks."""

    def __init__(self, checkout: Checkout, proposal: Proposal, against: str) -> None:
        super().__init__(checkout.repo, may_fetch=True)
        self._proposal, self._against = proposal, against

    @cached_property
    def default_branch(self) -> str | None:
        for place in ("remotes/origin", "heads"):
            with suppress(Refused):
                self.git("show-ref", "--verify", ref := f"refs/{place}/{self._against}")
                return ref
        raise Refused(
            "This clone lacks the branch that the pull request is for. Fetch it with its history (in GitHub Actions, "
            "check out with `fetch-depth: 0`)."
        )

    @property
    def work_branch(self) -> str | None:
        """Anyone can give a fork's branch any name, and must not get the overrides of ours by that."""
        return None if self._proposal.is_from_fork else self._proposal.branch


def is_checked_out(proposal: Proposal, checkout: Checkout) -> bool:
    """False where a job has the base branch instead, as for `pull_request_target`, or another repository."""
    if not proposal.head_sha or f"\nparent {proposal.head_sha}\n" in checkout.git("cat-file", "-p", checkout.head):
        return True
    with suppress(Refused):
        checkout.git("merge-base", "--is-ancestor", proposal.head_sha, "HEAD")
        return True
    return False


async def for_collisions(client: Client, proposal: Proposal, own: Checkout) -> Checkout | None:
    """Everyone's work is described against the default branch. None for one bound elsewhere, like a backport."""
    default = proposal.default_branch or proposal.base
    if proposal.base == default:
        return own
    is_stacked = any(each.head == own.default_tip for each in await open_pulls.reported(client, own.repo.project))
    return ProposedCheckout(own, proposal, default) if is_stacked else None
