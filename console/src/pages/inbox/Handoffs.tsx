import { usePages } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import { Card, Section } from "@/ui/layout";
import { ComponentLinks, Time } from "@/ui/marks";
import { Loaded, More } from "@/ui/states";

const HANDOFFS = graphql(`
  query HandoffsForMe($after: String) {
    handoffs(forMe: true, state: OFFERED, first: 10, after: $after) {
      nodes {
        id task progress nextSteps deadEnds offeredAt
        giver { name }
        toTeam { name }
        components { name }
      }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

export function Handoffs() {
  const { canWrite } = useViewer();
  const pages = usePages(HANDOFFS, {}, (result) => result.handoffs);
  return (
    <Card title="Handoffs offered to me">
      <Loaded query={pages}>
        {(handoffs) =>
          handoffs.length ? (
            <ul className="list">
              {handoffs.map((handoff) => (
                <li key={handoff.id} className="stack tight">
                  <strong className="prose">{handoff.task}</strong>
                  <div className="row muted small">
                    <span>
                      {handoff.giver.name} to {handoff.toTeam?.name ?? "you"} · <Time at={handoff.offeredAt} />
                    </span>
                    <ComponentLinks names={handoff.components.map((each) => each.name)} />
                  </div>
                  <p className="prose">{handoff.progress}</p>
                  <Points title="Next steps" of={handoff.nextSteps} />
                  <Points title="Dead ends" of={handoff.deadEnds} />
                  {canWrite && (
                    <Section title="Take it over where you will do the work">
                      <pre>mycelium handoff accept {handoff.id}</pre>
                    </Section>
                  )}
                </li>
              ))}
            </ul>
          ) : (
            <p className="muted small">Nobody has offered unfinished work to you or your teams.</p>
          )
        }
      </Loaded>
      <More pages={pages} />
    </Card>
  );
}

function Points({ title, of }: { title: string; of: string[] }) {
  if (!of.length) return null;
  return (
    <Section title={title}>
      <ul className="small">
        {[...new Set(of)].map((point) => (
          <li key={point} className="prose">
            {point}
          </li>
        ))}
      </ul>
    </Section>
  );
}
