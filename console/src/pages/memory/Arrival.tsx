import { useLocation, useNavigate } from "react-router";
import { Button } from "@/ui/controls";
import { Callout } from "@/ui/states";
import { Relative } from "./Relative";
import { useById } from "./similar";

const RESULTS = {
  saved: "Saved as a new memory.",
  alreadySaved: "You had saved exactly this before, so nothing was added.",
  reported: "Your report that this worked was saved, and no second memory.",
};

/** What the Save dialog did. It is kept in the browser's history, so it holds ids and no text. */
interface Saving {
  result: keyof typeof RESULTS;
  duplicateIds?: string[];
}

/** Gives a function that opens a memory's page, which then says what the Save dialog did. */
export function useArrival() {
  const navigate = useNavigate();
  return (id: string | undefined, saving: Saving) => navigate(`/memories/${id}`, { state: { saving } });
}

export function Arrival({ onLink }: { onLink: (otherId: string) => void }) {
  const [location, navigate] = [useLocation(), useNavigate()];
  const saving: Saving | undefined = location.state?.saving;
  if (!saving) return null;
  const { result, duplicateIds = [] } = saving;
  return (
    <Callout tone={duplicateIds.length ? "info" : "good"} role="status">
      <div className="stack tight">
        <div className="row spread">
          <strong>{RESULTS[result]}</strong>
          <Button look="quiet" small onClick={() => navigate(location.pathname, { replace: true })}>
            Hide this
          </Button>
        </div>
        {duplicateIds.length > 0 && (
          <>
            <p>
              It was not merged with these, which are much like it. If it replaces or extends one, link them. If it adds
              nothing, forget it.
            </p>
            <ul className="list small">
              {duplicateIds.map((id) => (
                <Duplicate key={id} id={id} onLink={() => onLink(id)} />
              ))}
            </ul>
          </>
        )}
      </div>
    </Callout>
  );
}

function Duplicate({ id, onLink }: { id: string; onLink: () => void }) {
  const memory = useById(id).data?.[0];
  if (!memory) return null;
  return (
    <li className="stack tight">
      <Relative memory={memory}>
        <Button small onClick={onLink}>
          Link them
        </Button>
      </Relative>
    </li>
  );
}
