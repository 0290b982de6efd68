import { Route, Routes } from "react-router";
import { History, Past } from "./History";
import { Notes } from "./Notes";
import { Now, Room } from "./Room";
import { RoomList } from "./RoomList";
import "./rooms.css";

export default function Rooms() {
  return (
    <Routes>
      <Route index element={<RoomList />} />
      <Route path=":name" element={<Room />}>
        <Route index element={<Now />} />
        <Route path="notes" element={<Notes />} />
        <Route path="negotiations" element={<History />} />
        <Route path="negotiations/:id" element={<Past />} />
        <Route path="*" element={<Now />} />
      </Route>
    </Routes>
  );
}
