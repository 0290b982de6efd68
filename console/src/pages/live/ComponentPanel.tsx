import { useQuery } from "@/api/hooks";
import { graphql } from "@/generated";
import type { AgentAtWorkFragment } from "@/generated/graphql";
import { Section } from "@/ui/layout";
import { Badge, ComponentLinks, Person } from "@/ui/marks";
import { Empty, Loaded } from "@/ui/states";
import { Agent } from "./Agent";
import { NoticeList, useNotices } from "./Notices";
import { isOn } from "./org";
import { Panel } from "./Panel";

const COMPONENT = graphql(`
  query OneComponent($name: String!) {
    org {
      component(name: $name) {
        name retiredAt
        team { name people(first: 24) { totalCount nodes { name } } }
        dependencies(first: 500) { nodes { name } }
        dependents(first: 500) { nodes { name } }
      }
    }
  }
`);

export function ComponentPanel({ name, agents }: { name: string; agents: AgentAtWorkFragment[] }) {
  const query = useQuery(COMPONENT, { name });
  return (
    <Panel title={query.data?.org.component?.name ?? name}>
      <Loaded query={query}>
        {({ org: { component } }) => {
          if (!component) return <Empty title="There is no such component" />;
          if (component.retiredAt) return <Empty title="This component is retired" />;
          const { team, dependencies, dependents } = component;
          const here = agents.filter((agent) => isOn(agent, component.name));
          const unlisted = team ? team.people.totalCount - team.people.nodes.length : 0;
          return (
            <>
              <Section title={team ? `Owned by ${team.name}` : "No team owns it"}>
                <div className="row small">
                  {team?.people.nodes.map((each) => (
                    <Person key={each.name} name={each.name} />
                  ))}
                  {unlisted > 0 && <Badge>{unlisted} more</Badge>}
                </div>
              </Section>
              <Section title="Agents at work">
                {!here.length && <p className="muted small">None right now.</p>}
                <ul className="list">
                  {here.map((agent) => (
                    <Agent key={agent.id} of={agent} />
                  ))}
                </ul>
              </Section>
              {Object.entries({ "Depends on": dependencies.nodes, Dependents: dependents.nodes }).map(
                ([title, nodes]) =>
                  nodes.length > 0 && (
                    <Section key={title} title={title}>
                      <div className="path">
                        <ComponentLinks names={nodes.map((each) => each.name)} />
                      </div>
                    </Section>
                  ),
              )}
              <Reaching component={component.name} />
            </>
          );
        }}
      </Loaded>
    </Panel>
  );
}

function Reaching({ component }: { component: string }) {
  return (
    <Section title="Notices that reach it">
      <NoticeList pages={useNotices(component)} />
    </Section>
  );
}
