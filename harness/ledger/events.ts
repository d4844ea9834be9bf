import { z } from "zod";
import { profile, releaseChanges } from "./profile.js";
import { blobRef, dialect, part, text } from "./values.js";

const kind = <Kind extends string, Shape extends z.ZodRawShape>(name: Kind, shape: Shape) =>
  z.object({ kind: z.literal(name), ...shape });

const session = z.string().nullable();
const callStatus = z.enum(["completed", "denied", "declined", "aborted", "error"]);

/** Something that happened during a case. */
export const caseEvent = z.discriminatedUnion("kind", [
  /** An action of the case or the harness, such as "open a project". A heading names the events that follow it. */
  kind("action", { title: z.string(), detail: text.optional(), heading: z.boolean().optional() }),
  kind("prompt", { session, text }),
  /** `text` is the request in one layout for every dialect, tools included; `raw` is the body as it was sent. */
  kind("request", {
    index: z.number(),
    session,
    purpose: z.enum(["turn", "title", "compaction"]),
    dialect,
    model: z.string(),
    /** The real address that it was sent to, where the script stood in for a provider. */
    url: z.string().optional(),
    text,
    raw: text,
  }),
  kind("reply", { index: z.number(), step: z.string(), status: z.number(), raw: text, live: z.boolean().optional() }),
  /** A request that left the host, recorded when it ended. `status` is 0 where no response came. */
  kind("traffic", {
    method: z.string(),
    url: z.string(),
    headers: text,
    body: text,
    status: z.number(),
    ending: z.enum(["answered", "dropped", "no-service", "unanswered", "unreadable"]),
    response: text,
  }),
  kind("host-event", { name: z.string(), data: text }),
  kind("permission", { session, tool: z.string(), resources: z.array(z.string()), save: z.array(z.string()) }),
  kind("answer", { session, decision: z.string(), feedback: z.string().optional(), accepted: z.boolean() }),
  /** `input` is JSON. `calls` are the inner calls of code mode. */
  kind("call", {
    session,
    tool: z.string(),
    input: text,
    output: text,
    status: callStatus,
    exit: z.number().nullable().optional(),
    calls: z.array(z.object({ tool: z.string(), status: callStatus })).optional(),
  }),
  /** `shim` says why a shim, and not only the real bd, shaped this call. */
  kind("bd", {
    by: z.enum(["case", "host"]),
    argv: z.array(text),
    cwd: z.string(),
    stdout: text,
    stderr: text,
    exit: z.number().nullable(),
    shim: z.string().optional(),
  }),
  kind("changes", {
    changes: z.array(z.object({ path: z.string(), change: z.enum(["added", "modified", "deleted"]) })),
  }),
  kind("log", { source: z.string(), text }),
  kind("screenshot", { title: z.string(), image: blobRef }),
  /** The TUI's screen. `rows` is JSON: the same text in spans, with their colours. */
  kind("screen", { title: z.string(), text, rows: text }),
  /** All that the TUI wrote to its terminal, in asciinema's format. */
  kind("asciicast", { text }),
  /** `at` is `file:line`. */
  kind("assertion", { matcher: z.string(), name: z.string().optional(), held: z.boolean(), at: z.string().optional() }),
  /** The case expects something that a guard would otherwise fail it for. */
  kind("declared", { what: z.string() }),
  kind("settle", { quietMs: z.number() }),
  /** A measurement, with the same one taken without the subject where there is one. */
  kind("figure", {
    name: z.string(),
    value: z.union([z.number(), z.string()]),
    baseline: z.number().optional(),
    unit: z.string().optional(),
  }),
  /**
   * What the subject registered on this host, and how often each part ran. `lookedFor` is set where it showed no effect
   * at all, and names the variables and files that it did not find.
   */
  kind("coverage", { parts: z.array(part), lookedFor: z.array(z.string()).optional() }),
  /** What the subject does on this host, and what that changes for the users of another release. */
  kind("profile", profile.shape),
  kind("release", releaseChanges.shape),
  /** A call of the subject by the host. `did` is JSON: what it read, wrote, started and asked of the host. */
  kind("plugin-call", { session, part: z.string(), ms: z.number().optional(), error: text.optional(), did: text }),
  /** Stands for these events of a recording, which are stored once, under its id, before any check that shows them. */
  kind("shows", { recording: z.string(), heading: z.string(), events: z.array(z.number()) }),
  /** Something about the subject that may be deliberate. It changes no verdict. */
  kind("warning", { text: z.string() }),
  /** The command lines of processes that outlived the case, and were ended. */
  kind("cleanup", { leftovers: z.array(z.string()) }),
]);
export type CaseEvent = z.infer<typeof caseEvent>;
