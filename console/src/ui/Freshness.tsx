import type { MemoryFreshness } from "@/generated/graphql";
import { words } from "./format";
import { Badge, type Tone } from "./marks";

const TONES: Partial<Record<MemoryFreshness, Tone>> = { INTACT: "good", CHANGED: "warn", GONE: "bad" };

/** What has become of a memory's code on the default branch. A memory that has no code gets no badge. */
export function Freshness({ of }: { of: MemoryFreshness }) {
  return of !== "NO_ANCHORS" && <Badge tone={TONES[of]}>Code {words(of).toLowerCase()}</Badge>;
}
