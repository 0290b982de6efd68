import { Check, Copy as CopyIcon } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Button } from "./controls";
import { Callout } from "./states";

export function Copy({ text, what }: { text: string; what: string }) {
  const code = useRef<HTMLElement>(null);
  const [result, setResult] = useState<"Copied" | "Selected">();
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      setResult("Copied");
    } catch {
      // Browsers have no clipboard API over plain HTTP, so select the text for the user to copy.
      if (code.current) getSelection()?.selectAllChildren(code.current);
      setResult("Selected");
    }
  };
  return (
    <div className="copy">
      <code ref={code} className="prose">
        {text}
      </code>
      <Button small look="quiet" aria-label={`Copy ${what}`} onClick={copy} onBlur={() => setResult(undefined)}>
        {result === "Copied" ? <Check /> : <CopyIcon />} <span aria-live="polite">{result ?? "Copy"}</span>
      </Button>
    </div>
  );
}

export function Secret({ secret }: { secret: string }) {
  // A key is never stored in the browser, so the browser asks before a reload would lose it.
  useEffect(() => {
    const ask = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", ask);
    return () => removeEventListener("beforeunload", ask);
  }, []);
  return (
    <>
      <Callout tone="warn">Copy this key now. It is shown only once.</Callout>
      <Copy text={secret} what="the key" />
    </>
  );
}
