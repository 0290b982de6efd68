import { Components } from "./Components";
import { History } from "./History";
import { Teams } from "./Teams";

export function Structure() {
  return (
    <div className="split">
      <Components />
      <div className="stack">
        <Teams />
        <History />
      </div>
    </div>
  );
}
