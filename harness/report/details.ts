import type { CaseEvent } from "../ledger/events.js";
import type { EventRecord, Ledger } from "../ledger/read.js";
import type { Text } from "../ledger/values.js";
import { describeChange, describeEffects } from "./effects.js";
import { patchLines } from "./patch.js";

/** What stands behind an event's one line. */
export interface Detail {
  name: string;
  value: Text;
  /** The value is the lines of a diff. */
  patch?: boolean;
  /** Shown only on request. */
  extra?: boolean;
}

export interface DetailedEvent extends EventRecord {
  details: Detail[];
}

/** Gives each event of a case its details, and each request its diff from the one before it in the same session. */
export function withDetails({ text }: Ledger, events: EventRecord[]): DetailedEvent[] {
  const latest = new Map<string, { index: number; text: string }>();
  return events.map((record) => {
    const { event, attempt } = record;
    const details = detailsOf(event).filter(({ value }) => value !== "");
    if (event.kind !== "request") return { ...record, details };
    const thread = JSON.stringify([attempt, event.session, event.purpose === "title"]);
    const [before, now] = [latest.get(thread), { index: event.index, text: text(event.text) }];
    latest.set(thread, now);
    if (!before) return { ...record, details };
    const value = patchLines(before.text, now.text).join("\n") || "nothing";
    return { ...record, details: [{ name: `changed since request ${before.index}`, value, patch: true }, ...details] };
  });
}

function detailsOf(event: CaseEvent): Detail[] {
  const all = (fields: Record<string, Text | undefined>, extra = false) =>
    Object.entries(fields).map(([name, value = ""]) => ({ name, value, extra }));
  switch (event.kind) {
    case "action":
      return all({ detail: event.detail }, true);
    case "prompt":
      return all({ text: event.text }, true);
    case "request":
      return all({ "whole request": event.text, "raw body": event.raw }, true);
    case "reply":
      return all({ "raw reply": event.raw }, true);
    case "traffic":
      return [...all({ headers: event.headers }, true), ...all({ body: event.body, response: event.response })];
    case "host-event":
      return all({ data: event.data });
    case "permission":
      return all({ resources: event.resources.join("\n"), "always saves": event.save.join("\n") });
    case "answer":
      return all({ feedback: event.feedback });
    case "call": {
      const inner = event.calls?.map(({ tool, status }) => `${tool}: ${status}`).join("\n");
      return all({ input: event.input, output: event.output, "inner calls": inner });
    }
    case "bd": {
      const argv = event.argv.flatMap((word, index) => all({ [`argument ${index + 1}`]: word }, true));
      const long = event.argv.some((word) => typeof word !== "string") || event.argv.join(" ").length > 100;
      return [
        ...all({ shim: event.shim, stdout: event.stdout, stderr: event.stderr }),
        ...all({ cwd: event.cwd }, true),
        ...(long ? argv : []),
      ];
    }
    case "changes":
      return all({ files: event.changes.map(({ path, change }) => `${change} ${path}`).join("\n") }, true);
    case "log":
      return all({ text: event.text });
    case "asciicast":
      return all({ asciicast: event.text }, true);
    case "cleanup":
      return all({ processes: event.leftovers.join("\n") });
    case "coverage":
      return all({ parts: event.parts.map(({ kind, name, runs }) => `${kind} ${name}: ${runs}`).join("\n") }, true);
    case "profile":
      return all(Object.fromEntries(describeEffects(event.effects)));
    case "release":
      return all({ changes: event.changes.map(describeChange).join("\n") });
    case "plugin-call":
      return [...all({ error: event.error }), ...all({ did: event.did }, true)];
    case "shows":
    case "warning":
    case "screenshot":
    case "screen":
    case "assertion":
    case "declared":
    case "settle":
    case "figure":
      return [];
  }
}
