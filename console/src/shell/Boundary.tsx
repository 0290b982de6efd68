import { Component, type ComponentType, lazy, type ReactNode, useEffect } from "react";
import { contact, Unreachable } from "@/api/request";
import { Failure } from "@/ui/states";

/** A page whose code is loaded on the first visit. That fails in an outage, and after an upgrade of the server. */
export function lazyPage(load: () => Promise<{ default: ComponentType }>) {
  return lazy(() => load().catch(() => Promise.reject(new Unreachable())));
}

/** An error boundary that keeps navigation working if a page throws, or its code cannot be loaded. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  render() {
    const { error } = this.state;
    if (!error) return this.props.children;
    if (error instanceof Unreachable) return <ReloadWhenReachable error={error} />;
    return (
      <Failure error={new Error(`This page could not be shown: ${error.message}`)} retry={() => location.reload()} />
    );
  }
}

/** A browser never tries a failed module again, so only a reload loads it. What was typed is kept. */
function ReloadWhenReachable({ error }: { error: Unreachable }) {
  const { at, lost } = contact.use();
  const reachable = at > error.at && !lost;
  useEffect(() => {
    if (reachable) location.reload();
  }, [reachable]);
  return <Failure error={error} />;
}
