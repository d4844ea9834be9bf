import { readFileSync } from "node:fs";
import type { Evidence } from "../gate/evidence.js";
import type { CaseEvent } from "../ledger/events.js";
import { clip, oneLine } from "./text.js";

/** Returns the function that finds, in the recorded source, the line on which an assertion stands. */
export function sourceLines({ ledger, summary }: Evidence): (event: CaseEvent) => string | undefined {
  const blobs = new Map(summary.sources.map(({ path, content }) => [path, content.blob]));
  const files = new Map<string, string[]>();
  return (event) => {
    const [, path = "", line] = /^(.+):(\d+)$/.exec((event.kind === "assertion" && event.at) || "") ?? [];
    const blob = blobs.get(path);
    if (!blob) return undefined;
    if (!files.has(blob)) files.set(blob, readFileSync(ledger.blobPath(blob), "utf8").split("\n"));
    const code = files.get(blob)?.[Number(line) - 1];
    return code && clip(oneLine(`${line}: ${code.trim()}`), 200);
  };
}
