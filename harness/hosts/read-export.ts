// Reads the file that `opencode export` wrote, on either line.
import { readFileSync, statSync } from "node:fs";
import { z } from "zod";
import { type AssayError, usageError } from "../errors.js";
import type { ExportedSession } from "./exported.js";
import { readV1Export } from "./v1/export.js";
import { readV2Export } from "./v2/export.js";

const LARGEST_MB = 200;
const EXPORT_AGAIN =
  "Ask for the file that `opencode export <id> > export.json` writes, or `opencode session export <id>` on 2.x.";

const anyExport = z.object({ info: z.looseObject({}), messages: z.array(z.unknown()) });

export function readExport(path: string): ExportedSession {
  const session = readSession(parseJson(readText(path), path), path);
  const prompts = session.entries.filter((entry) => entry.kind === "prompt");
  if (prompts.length === 0) throw refuse(path, "holds no prompt of the user's");
  if (prompts.every(({ text }) => text === "" || text.startsWith("[redacted:")) && prompts.some(({ text }) => text)) {
    const remedy = "Ask for an export without --sanitize.";
    throw refuse(path, "was exported with --sanitize, which removes every prompt and every tool's input", remedy);
  }
  return session;
}

const refuse = (path: string, cause: string, remedy = EXPORT_AGAIN): AssayError =>
  usageError(`${path} ${cause}.`, remedy);

function readText(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw refuse(path, stats ? "is not a file" : "does not exist", "Name an exported session.");
  if (stats.size > LARGEST_MB * 2 ** 20)
    throw refuse(path, `is over the limit of ${LARGEST_MB} MB`, "Ask for a shorter session that shows the fault.");
  const bytes = readFileSync(path);
  try {
    // With `stream`, a file that is cut inside a character is refused for being cut.
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: true });
  } catch {
    throw refuse(path, "is not UTF-8 text", "Save it as UTF-8. The > of Windows PowerShell writes UTF-16.");
  }
}

function parseJson(text: string, path: string): unknown {
  // 1.x prints this line to standard error, which users often catch too.
  const json = text.trim().replace(/^Exporting session[^{]*/, "");
  try {
    return JSON.parse(json);
  } catch {
    if (json === "") throw refuse(path, "is empty");
    throw refuse(path, json.startsWith("{") ? "is not valid JSON: it was cut off or edited" : "is not JSON");
  }
}

function readSession(json: unknown, path: string): ExportedSession {
  const { data } = anyExport.safeParse(json);
  if (!data) throw refuse(path, 'is JSON, but not an exported session: it lacks "info" or "messages"');
  try {
    return "location" in data.info ? readV2Export(json) : readV1Export(json);
  } catch (error) {
    const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
    if (!issue) throw error;
    throw refuse(path, `is not an export that assay can read, at ${z.core.toDotPath(issue.path)}: ${issue.message}`);
  }
}
