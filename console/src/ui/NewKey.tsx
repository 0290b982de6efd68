import { onSwitch } from "@pages/sign-in.js";
import { useDeferredValue, useState } from "react";
import { store } from "@/api/store";
import { Secret } from "./Copy";
import { Button } from "./controls";
import { Dialog } from "./layout";
import { Callout } from "./states";

/** A key that its maker has yet to save. It outlasts navigation, and is only ever held in memory. */
export const unsavedKey = store<{ person: string; secret: string } | null>(null);

onSwitch(() => unsavedKey.set(null));

/** Shows the unsaved key. Only its button closes it, because the key cannot be shown again. */
export function NewKey() {
  // Deferred until the form that made the key has closed, so that the focus can later return to that form's opener.
  const made = useDeferredValue(unsavedKey.use());
  const [dismissals, setDismissals] = useState(0);
  if (!made) return null;
  const done = () => {
    unsavedKey.set(null);
    setDismissals(0);
  };
  return (
    // A browser lets no page refuse a second Escape, so the dialog is opened again instead.
    <Dialog
      key={dismissals}
      title={`New key for ${made.person}`}
      lead="It works here and with mycelium login."
      onClose={() => setDismissals(dismissals + 1)}
    >
      <Secret secret={made.secret} />
      {dismissals > 0 && <Callout role="alert">This stays open until you say that you have saved the key.</Callout>}
      <Button look="primary" onClick={done}>
        I have saved it
      </Button>
    </Dialog>
  );
}
