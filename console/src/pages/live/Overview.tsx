import { Network } from "lucide-react";
import { Link, useSearchParams } from "react-router";
import { Card } from "@/ui/layout";
import { TONES } from "@/ui/marks";
import { noticePath } from "@/ui/paths";
import { Callout, Empty, Failure, Loaded } from "@/ui/states";
import { Board } from "./Board";
import { Collisions } from "./Collisions";
import { ComponentPanel } from "./ComponentPanel";
import { Feed } from "./Feed";
import { NoticePanel, useNotice } from "./NoticePanel";
import { NoticesCard, useArrival, useNotices } from "./Notices";
import { useAgents, useComponents } from "./org";
import { Scene } from "./Tile";

export function Overview() {
  const [params] = useSearchParams();
  const [selected, opened] = [params.get("component"), params.get("notice")];
  const [components, agents, notices] = [useComponents(), useAgents(), useNotices()];
  const [arrived, dismiss] = useArrival(notices.data);
  // Highlight a new notice automatically, unless the user has selected something else.
  const shown = opened ?? (selected ? undefined : arrived?.id);
  const { query, impact } = useNotice(shown);

  return (
    <div className="split">
      <div className="stack">
        <Card>
          <Failure error={agents.error} retry={agents.refetch} />
          <Loaded query={components}>
            {(all) =>
              all.length ? (
                <Scene.Provider value={{ agents: agents.data ?? [], selected, notice: query.data?.notice, impact }}>
                  <Board components={all} />
                </Scene.Provider>
              ) : (
                <Empty icon={Network} title="No components yet">
                  The map appears once an admin has added teams, components and their dependencies.
                </Empty>
              )
            }
          </Loaded>
        </Card>
        <Collisions />
        <NoticesCard />
      </div>
      <div className="stack live-side">
        {arrived && arrived.id !== opened && (
          <Callout tone={TONES[arrived.severity]} role="status">
            New: {arrived.author.name} announced{" "}
            <Link to={noticePath(arrived.id)}>a change to {arrived.component.name}</Link>.
          </Callout>
        )}
        {shown && <NoticePanel key={shown} query={query} impact={impact} asked={Boolean(opened)} onClose={dismiss} />}
        {!shown && selected && <ComponentPanel key={selected} name={selected} agents={agents.data ?? []} />}
        <Feed />
      </div>
    </div>
  );
}
