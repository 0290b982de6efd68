import { Route, Routes, useSearchParams } from "react-router";
import { History, Past } from "./History";
import { NegotiationLink } from "./NegotiationLink";
import { Notes } from "./Notes";
import { Now } from "./Now";
import { RoomPlans } from "./PlanList";
import { Room } from "./Room";
import { RoomList } from "./RoomList";
import "./rooms.css";

export default function Rooms() {
  const linked = useSearchParams()[0].get("negotiation");
  return (
    <div className="rooms">
      <Routes>
        <Route index element={linked ? <NegotiationLink id={linked} /> : <RoomList />} />
        <Route path=":name" element={<Room />}>
          <Route index element={<Now />} />
          <Route path="notes" element={<Notes />} />
          <Route path="negotiations" element={<History />} />
          <Route path="negotiations/:id" element={<Past />} />
          <Route path="plans" element={<RoomPlans />} />
          <Route path="*" element={<Now />} />
        </Route>
      </Routes>
    </div>
  );
}
