import { Users } from "lucide-react";
import { Link } from "react-router";
import { usePages } from "@/api/hooks";
import { request } from "@/api/request";
import { graphql } from "@/generated";
import type { TeamsOfTheOrgQuery } from "@/generated/graphql";
import { Action } from "@/ui/Action";
import { Button, Field } from "@/ui/controls";
import { useFind } from "@/ui/filters";
import { count } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Badge } from "@/ui/marks";
import { Empty, Loaded, More } from "@/ui/states";
import { changeOrg, NameField } from "./Directory";
import { Aliases, useEditing } from "./EditEntry";

const TEAMS = graphql(`
  query TeamsOfTheOrg($nameContains: String, $after: String) {
    org {
      teams(first: 20, after: $after, includeRetired: true, nameContains: $nameContains) {
        nodes {
          id name aliases retiredAt
          people(first: 0) { totalCount }
          components(first: 0) { totalCount }
        }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);

const OWNED = graphql(`
  query ComponentsToHandOver($team: String!) {
    org { directoryVersion team(name: $team) { components(first: 500) { nodes { name } } } }
  }
`);

type Team = TeamsOfTheOrgQuery["org"]["teams"]["nodes"][number];

export function Teams() {
  const [nameContains, find] = useFind("Find a team", "teamName");
  const pages = usePages(TEAMS, { nameContains }, ({ org }) => org.teams, { keep: true });
  const [editor, edit] = useEditing("teams");
  const add = (
    <Action
      verb="Add"
      text="Add a team"
      title="Add a team"
      keep="add-team"
      send={(value) => changeOrg({ teams: [{ name: value("name"), add: true }] })}
    >
      <Field label="Name" path="teams.0.name">
        <input name="name" required />
      </Field>
    </Action>
  );
  return (
    <Card title="Teams" actions={add}>
      {find}
      <Loaded query={pages}>
        {(teams) =>
          teams.length === 0 ? (
            <Empty icon={Users} title={nameContains ? "No team matches" : "No teams yet"} />
          ) : (
            <ul className="list" aria-label="Teams">
              {teams.map((team) => (
                <Row key={team.id} team={team} onEdit={() => edit(team)} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <More pages={pages} />
      {editor}
    </Card>
  );
}

function Row({ team, onEdit }: { team: Team; onEdit: () => void }) {
  const { name, retiredAt, people, components } = team;
  const filter = new URLSearchParams({ team: name });
  return (
    <li className="admin-entry">
      <div className="row">
        <strong className="prose">{name}</strong>
        {retiredAt && <Badge>Retired</Badge>}
        <Aliases of={team} />
      </div>
      <div className="row">
        <Button small aria-label={`Edit the team ${name}`} onClick={onEdit}>
          Edit
        </Button>
        {retiredAt ? (
          <Action
            verb="Bring back"
            title={`Bring back the team ${name}`}
            lead="It regains its memories, but not its members or components."
            send={() => changeOrg({ teams: [{ name, retired: false }] })}
          />
        ) : (
          <Retire team={team} />
        )}
      </div>
      {!retiredAt && (
        <p className="muted small">
          <Link to={`/admin/people?${filter}`}>{count(people.totalCount, "person", "people")}</Link>
          {" · "}
          <Link to={`?${filter}`}>{count(components.totalCount, "component")}</Link>
        </p>
      )}
    </li>
  );
}

/** Hands over what the team owns now, because a colleague may have moved a component since the dialog opened. */
async function retire(name: string, heir: string) {
  const { org } = await request(OWNED, { team: name }, { quiet: true });
  const owned = (heir && org.team?.components.nodes) || [];
  return changeOrg({
    expectedVersion: org.directoryVersion,
    teams: [{ name, retired: true }],
    components: owned.map((each) => ({ name: each.name, team: heir })),
  });
}

function Retire({ team: { id, name, components } }: { team: Team }) {
  return (
    <Action
      danger
      verb="Retire"
      title={`Retire the team ${name}`}
      lead="Its members leave it, and nobody sees its team-only memories unless it is brought back."
      keep={`retire:${id}`}
      send={(value) => retire(name, value("heir"))}
    >
      {components.totalCount > 0 && (
        <NameField
          label="New owner"
          hint={`The team that takes over its ${count(components.totalCount, "component")}.`}
          name="heir"
          path="components"
          among="teams"
        />
      )}
    </Action>
  );
}
