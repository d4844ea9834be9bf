import { z } from "zod";
import type { Completion, Refusal } from "../answers.js";
import type { Conversation, Dialect, Message } from "../types.js";

/** One server-sent event. */
export interface Frame {
  event?: string;
  data: object | string;
}

export interface Stream {
  content: Frame[];
  /** What closes a sound response. A fault goes in its place. */
  end: Frame[];
}

/** One provider API, in both directions. */
export interface Codec {
  dialect: Dialect;
  /** What follows the base URL. */
  pathFor(model: string): string;
  /** Matches the end of a request's path. Its group is the model, where the path names it. */
  route: RegExp;
  toolName: RegExp;
  /** Throws a ZodError for a body that the service would not understand. */
  parse(body: unknown, model?: string): Conversation;
  /** The tools of a request whose schema the service refuses. */
  refusedSchemas?(body: unknown): { tool: string; reason: string }[];
  stream(completion: Completion, response: { id: string; model: string }): Stream;
  streamError(message: string): Frame;
  errorBody(refusal: Refusal): object;
}

export function serialize({ event, data }: Frame): string {
  return `${event ? `event: ${event}\n` : ""}data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`;
}

/** A frame that carries its name twice, as Responses and Messages do. */
export const named = (type: string, fields: object = {}): Frame => ({ event: type, data: { type, ...fields } });

/** Two deltas, so that a host has to join them. A later cut could hide a path from the ledger's placeholders. */
export function deltas(text: string): string[] {
  const [first = ""] = text;
  return [first, text.slice(first.length)].filter(Boolean);
}

/** Content is a string or a list of parts in every dialect. A part without text, such as an image, shows its type. */
export const contentText = z
  .union([z.string(), z.array(z.looseObject({ type: z.string(), text: z.string().optional() }))])
  .nullish()
  .transform((content) =>
    Array.isArray(content) ? content.map((part) => part.text ?? `[${part.type}]`).join("\n") : (content ?? ""),
  );

export function parseArguments(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function splitSystem(all: Message[]): Pick<Conversation, "system" | "messages"> {
  const first = all.findIndex((message) => message.role !== "system");
  const count = first === -1 ? all.length : first;
  return { system: all.slice(0, count).map((message) => message.text), messages: all.slice(count) };
}
