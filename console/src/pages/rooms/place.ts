import { useOutletContext } from "react-router";
import type { RoomQuery } from "@/generated/graphql";

export type OpenRoom = NonNullable<RoomQuery["room"]>;

export const roomPath = (name: string) => `/rooms/${encodeURIComponent(name)}`;

/** The room that the route is in. */
export const useRoom = () => useOutletContext<OpenRoom>();
