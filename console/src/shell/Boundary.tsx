import { Component, type ReactNode } from "react";
import { Failure } from "@/ui/states";

/** Keeps the frame up when a page breaks, or when its code is gone because the server was upgraded. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  render() {
    const { error } = this.state;
    if (!error) return this.props.children;
    return (
      <Failure error={new Error(`This page could not be shown: ${error.message}`)} retry={() => location.reload()} />
    );
  }
}
