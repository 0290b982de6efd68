import { Boxes, Users } from "lucide-react";
import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import { Action } from "@/ui/Action";
import { Field } from "@/ui/controls";
import { count } from "@/ui/format";
import { Card, Table } from "@/ui/layout";
import { Empty, Loaded, More } from "@/ui/states";
import { changeOrg, lines, NameField } from "./Directory";

const TEAMS = graphql(`
  query TeamsOfTheOrg($after: String) {
    org {
      teams(first: 50, after: $after) {
        nodes { id name people(first: 1) { totalCount } components(first: 1) { totalCount } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);

const COMPONENTS = graphql(`
  query ComponentsOfTheOrg($after: String) {
    org {
      components(first: 50, after: $after) {
        nodes { id name team { name } dependencies(first: 10) { totalCount nodes { name } } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);

export function Structure() {
  return (
    <div className="split">
      <Components />
      <Teams />
    </div>
  );
}

function Teams() {
  const pages = usePages(TEAMS, {}, ({ org }) => org.teams);
  const add = (
    <Action
      verb="Add"
      text="Add a team"
      title="Add a team"
      send={(value) => changeOrg({ teams: [{ name: value("name"), add: true }] })}
    >
      <Field label="Name">
        <input name="name" required />
      </Field>
    </Action>
  );
  return (
    <Card title="Teams" actions={add}>
      <Loaded query={pages}>
        {(teams) =>
          teams.length === 0 ? (
            <Empty icon={Users} title="No teams yet" />
          ) : (
            <ul className="list">
              {teams.map(({ id, name, people, components }) => (
                <li key={id} className="row spread">
                  <strong className="prose">{name}</strong>
                  <span className="muted small">
                    {count(people.totalCount, "person", "people")} · {count(components.totalCount, "component")}
                  </span>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      <More pages={pages} />
    </Card>
  );
}

function Components() {
  const pages = usePages(COMPONENTS, {}, ({ org }) => org.components);
  return (
    <Card title="Components" actions={<Additions />}>
      <Loaded query={pages}>
        {(components) =>
          components.length === 0 ? (
            <Empty icon={Boxes} title="No components yet">
              A component is a service, library or folder that one team owns.
            </Empty>
          ) : (
            <Table label="Components">
              <thead>
                <tr>
                  <th>Component</th>
                  <th>Owner</th>
                  <th>Depends on</th>
                </tr>
              </thead>
              <tbody>
                {components.map(({ id, name, team, dependencies: { nodes, totalCount } }) => (
                  <tr key={id}>
                    <td>
                      <strong>{name}</strong>
                    </td>
                    <td>{team?.name}</td>
                    <td className="muted small">
                      {nodes.map((each) => each.name).join(", ") || "Nothing"}
                      {totalCount > nodes.length && ` and ${totalCount - nodes.length} more`}
                    </td>
                  </tr>
                ))}
              </tbody>
            </Table>
          )
        }
      </Loaded>
      <More pages={pages} />
    </Card>
  );
}

function Additions() {
  return (
    <>
      <Action
        verb="Add"
        text="Add a component"
        title="Add a component"
        send={(value) => {
          const [repositories, paths] = [lines(value("repositories")), lines(value("paths"))];
          return changeOrg({
            components: [{ name: value("name"), add: true, team: value("team"), repositories, paths }],
          });
        }}
      >
        <Field label="Name">
          <input name="name" required />
        </Field>
        <NameField label="Owning team" name="team" among="teams" />
        <Field label="Repositories" hint="Optional. One address on each line.">
          <textarea name="repositories" rows={2} />
        </Field>
        <Field label="Paths" hint="Optional. One gitignore pattern on each line, such as /billing/.">
          <textarea name="paths" rows={2} />
        </Field>
      </Action>
      <Action
        verb="Add"
        text="Add a dependency"
        title="Add a dependency"
        lead="Agents on the first component will be notified of changes to the second."
        send={(value) => changeOrg({ addDependencies: [{ component: value("from"), dependsOn: value("to") }] })}
      >
        <NameField label="Component" name="from" among="components" />
        <NameField label="Depends on" name="to" among="components" />
      </Action>
    </>
  );
}
