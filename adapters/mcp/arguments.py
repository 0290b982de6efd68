"""Arguments that several tools take."""

from typing import Annotated

from pydantic import Field

LONGEST_WAIT = 50
"""In seconds. Coding clients commonly give up on a tool call after a minute."""

Components = Annotated[
    list[str] | None,
    Field(description="Names of the org's services or libraries that this is about. Leave out if unsure."),
]
Environment = Annotated[
    list[str] | None, Field(description='Versions and platforms that matter, such as ["postgres 16", "macos"].')
]
Part = Annotated[int, Field(ge=1, description="Which part of a long text to read.")]
Wait = Annotated[
    float, Field(ge=0, le=LONGEST_WAIT, description="How many seconds to wait. It returns as soon as there is news.")
]
