"""Writing people, teams, components and the edges between them."""

from collections.abc import Iterable

from mycelium.directory import Directory, Person
from mycelium.graph import Step, Transaction

_ADD_TEAMS = Step("team.add", "UNWIND $rows AS row CREATE (t:Team) SET t = row")
_ADD_PEOPLE = Step("person.add", "UNWIND $rows AS row CREATE (p:Person) SET p = row")
_ADD_COMPONENTS = Step("component.add", "UNWIND $rows AS row CREATE (c:Component) SET c = row")
_JOIN = Step(
    "team.add_members",
    """
    UNWIND $rows AS row
    MATCH (p:Person {id: row[0]}) MATCH (t:Team {id: row[1]})
    CREATE (p)-[:MEMBER_OF]->(t)
    """,
)
_OWN = Step(
    "team.add_components",
    """
    UNWIND $rows AS row
    MATCH (c:Component {id: row[0]}) MATCH (t:Team {id: row[1]})
    CREATE (t)-[:OWNS]->(c)
    """,
)
_DEPEND = Step(
    "component.add_dependencies",
    """
    UNWIND $rows AS row
    MATCH (c:Component {id: row[0]}) MATCH (d:Component {id: row[1]})
    CREATE (c)-[:DEPENDS_ON]->(d)
    """,
)


def add_people(transaction: Transaction, people: Iterable[Person]) -> None:
    transaction.do_each(_ADD_PEOPLE, list(people))


def add_all(transaction: Transaction, directory: Directory) -> None:
    transaction.do_each(_ADD_TEAMS, list(directory.teams))
    add_people(transaction, directory.people)
    transaction.do_each(_ADD_COMPONENTS, list(directory.components))
    transaction.do_each(_JOIN, [(p.id, team) for p in directory.people for team in p.team_ids])
    transaction.do_each(_OWN, [(c.id, c.team_id) for c in directory.components if c.team_id])
    transaction.do_each(_DEPEND, [(c.id, other) for c in directory.components for other in c.dependency_ids])
