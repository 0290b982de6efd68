import { Flag, Layers, Link2, type LucideIcon, Pencil, Replace, ThumbsDown, ThumbsUp, Trash2 } from "lucide-react";
import { useViewer } from "@/api/viewer";
import type { WholeMemoryFragment } from "@/generated/graphql";
import { Button } from "@/ui/controls";
import type { DialogName, Open } from "./Dialogs";

export function Actions({ memory, open }: { memory: WholeMemoryFragment; open: Open }) {
  const { id, canWrite, isAdmin } = useViewer();
  const mine = memory.author.id === id;
  const corrections: [DialogName, string, LucideIcon, allowed: boolean][] = [
    ["amend", "Amend", Pencil, canWrite && mine && !memory.room],
    ["supersede", "Supersede", Replace, canWrite],
    ["buildOn", "Build on", Layers, canWrite],
    ["link", "Link", Link2, canWrite],
    ["flag", "Flag", Flag, true],
    ["forget", "Forget", Trash2, canWrite && (mine || isAdmin)],
  ];
  return (
    <div className="row spread">
      {canWrite && (
        <div className="row">
          <Button look="primary" onClick={() => open("worked")}>
            <ThumbsUp /> It worked
          </Button>
          <Button onClick={() => open("failed")}>
            <ThumbsDown /> It failed
          </Button>
        </div>
      )}
      <div className="row memory-corrections">
        {corrections.map(
          ([dialog, text, Icon, allowed]) =>
            allowed && (
              <Button key={dialog} look="quiet" small onClick={() => open(dialog)}>
                <Icon /> {text}
              </Button>
            ),
        )}
      </div>
    </div>
  );
}
