import { X } from "lucide-react";
import { type ReactNode, useEffect, useId, useRef } from "react";
import { NavLink } from "react-router";
import { Button } from "./controls";

interface Titled {
  title: string;
  /** One sentence of explanation, shown under the title. */
  lead?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, lead, actions, children }: Titled) {
  return (
    <div className="stack">
      <header className="page-head">
        <div className="stack tight">
          <h1>{title}</h1>
          {lead && <p className="muted">{lead}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

export function Card({ title, lead, actions, children, className = "" }: Partial<Titled> & { className?: string }) {
  const id = useId();
  return (
    <section className={`card stack ${className}`} aria-labelledby={title && id}>
      {title && (
        <div>
          <div className="row spread">
            <h2 id={id}>{title}</h2>
            {actions && <div className="row">{actions}</div>}
          </div>
          {lead && <p className="muted small">{lead}</p>}
        </div>
      )}
      {children}
    </section>
  );
}

export function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="stack tight">
      <h3 className="subheading">{title}</h3>
      {children}
    </div>
  );
}

/** A row of tabs. `links` maps each tab's text to its route. A tab stays current on the pages below it. */
export function Tabs({ label, links }: { label: string; links: Record<string, string> }) {
  const hasTabsBelow = (to: string) => Object.values(links).some((other) => other.startsWith(`${to}/`));
  return (
    <nav className="tabs" aria-label={label}>
      {Object.entries(links).map(([text, to]) => (
        <NavLink key={to} to={to} end={hasTabsBelow(to)}>
          {text}
        </NavLink>
      ))}
    </nav>
  );
}

/** A table that scrolls sideways on narrow screens, by keyboard too. */
export function Table({ label, children }: { label: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: Keyboard scrolling needs a focusable element.
    <section className="scroll" aria-label={`${label}, as a table`} tabIndex={0}>
      <table aria-label={label}>{children}</table>
    </section>
  );
}

/** A modal dialog that is open while it is rendered. On closing, it returns the focus to its opener. */
export function Dialog({ title, lead, onClose, wide, children }: Titled & { onClose: () => void; wide?: boolean }) {
  const [dialog, id] = [useRef<HTMLDialogElement>(null), useId()];
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    if (!dialog.current?.open) dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("input, textarea, select")?.focus();
    return () => opener?.focus();
  }, [dialog]);
  return (
    <dialog ref={dialog} className={`dialog ${wide ? "wide" : ""}`} aria-labelledby={id} onClose={onClose}>
      <div className="stack">
        <div>
          <div className="row spread">
            <h2 id={id}>{title}</h2>
            <Button look="quiet" small aria-label="Close" onClick={onClose}>
              <X />
            </Button>
          </div>
          {lead && <p className="muted small">{lead}</p>}
        </div>
        {children}
      </div>
    </dialog>
  );
}
