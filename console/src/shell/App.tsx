import { useEffect, useState } from "react";
import { useQuery } from "@/api/hooks";
import { key, signOut } from "@/api/key";
import { ApiError } from "@/api/request";
import { VIEWER, ViewerContext } from "@/api/viewer";
import { Loaded } from "@/ui/states";
import { Frame } from "./Frame";
import { SignIn } from "./SignIn";
import "./shell.css";

export function App() {
  const secret = key.use();
  const [refusal, setRefusal] = useState<Error | null>(null);
  return secret ? <SignedIn key={secret} onRefused={setRefusal} /> : <SignIn refusal={refusal} />;
}

function SignedIn({ onRefused }: { onRefused: (error: Error | null) => void }) {
  const viewer = useQuery(VIEWER, {}, { quiet: true });
  const { error } = viewer;
  useEffect(() => {
    const refused = error instanceof ApiError && ["UNAUTHENTICATED", "FORBIDDEN"].includes(error.code);
    onRefused(refused ? error : null);
    if (refused) signOut();
  }, [error, onRefused]);

  if (!viewer.data) {
    return (
      <main className="gate">
        <Loaded query={viewer}>{() => null}</Loaded>
      </main>
    );
  }
  return (
    <ViewerContext.Provider value={viewer.data}>
      <Frame />
    </ViewerContext.Provider>
  );
}
