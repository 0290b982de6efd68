import pytest

from tests.support.company import start


@pytest.fixture
async def pair(co):
    """Ana's and Cy's sessions, and their overlap."""
    first = await start(co.ana, "Move sessions to Redis", files=["store.py"], components=["auth"])
    second = await co.cy.start_session("Add an audit log", files=["store.py"])
    return first, second.session.id, second.overlaps[0].id
