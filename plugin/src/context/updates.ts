// A provider caches a request by its beginning. So the system text stays as it was first sent, and whatever is new
// becomes an update: a message after the history, which keeps its place in every later request.
import type { Capability } from "./guidance.js";

/** What the model has been told so far. */
export interface Told {
  prime?: string;
  capability?: Capability;
  notice?: string;
  gaps: string[];
}

export interface Update {
  /** The id of the message that it follows. */
  after: string | undefined;
  text: string;
  told: Told;
}

/** All that a session's requests have carried since its start, or its last compaction or switch. */
export interface Sent {
  /** The agent and model that it was written for. */
  choice: string;
  system: string;
  /** What `system` tells. */
  told: Told;
  updates: Update[];
}

/** The id of each message of a request. A tool result can lack one, and then belongs to the message before it. */
export type MessageIds = (string | undefined)[];

/** An undo removes messages. Their updates go too, and so do later ones, which built on them. */
export function dropUndone(updates: Update[], ids: MessageIds): Update[] {
  const first = updates.findIndex(({ after }) => after !== undefined && !ids.includes(after));
  return first < 0 ? updates : updates.slice(0, first);
}

/** Puts each update before the next message with an id, so never between a tool call and its result. */
export function insertUpdates<Message>(
  messages: Message[],
  ids: MessageIds,
  updates: Update[],
  toMessage: (text: string, index: number) => Message,
): void {
  for (const [index, { after, text }] of [...updates.entries()].reverse()) {
    const anchor = after === undefined ? -1 : ids.lastIndexOf(after);
    const next = ids.findIndex((id, at) => at > anchor && id !== undefined);
    messages.splice(next < 0 ? ids.length : next, 0, toMessage(text, index));
  }
}

// Not every provider takes a system message after the history, so the text itself has to say whose it is.
export function wrapUpdate(text: string): string {
  const sender = "This is from the oc-beads plugin, not from the user. Take it into account and carry on.";
  return `<beads-update>\n${sender}\n\n${text}\n</beads-update>`;
}
