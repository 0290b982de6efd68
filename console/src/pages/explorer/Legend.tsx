import { KINDS, type Kind, RELATIONS } from "./graph";

export function Mark({ kind }: { kind: Kind }) {
  return <i className="explorer-mark" data-kind={kind} style={{ color: `var(${KINDS[kind].colour})` }} />;
}

export function Legend() {
  return (
    <div className="explorer-legend small">
      <ul aria-label="Kinds of node">
        {Object.entries(KINDS).map(([kind, { one }]) => (
          <li key={kind}>
            <Mark kind={kind as Kind} /> {one}
          </li>
        ))}
      </ul>
      <ul aria-label="Kinds of link" className="muted">
        {Object.values(RELATIONS).map(({ out, colour }) => (
          <li key={out}>
            <i className="explorer-line" style={{ color: `var(${colour})` }} /> {out}
          </li>
        ))}
      </ul>
    </div>
  );
}
