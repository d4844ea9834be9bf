// The files that an imported history needs, rebuilt from what it read, edited and attached.

import { posix } from "node:path";
import { linesIn, listsFolder } from "../../hosts/exported.js";
import { asText } from "../../text.js";
import { type Action, PROJECT, type ToolUse, usesIn } from "../actions.js";
import { PIXEL } from "../user.js";

/** What git or the host would take for config or for code to run. */
const NOT_REBUILT = /(^|\/)(\.git(\/|$)|opencode\.jsonc?$|\.opencode\/(plugins?|tools?|package\.json|node_modules))/i;
const IMAGE = /\.(png|jpe?g|gif|webp)$/i;

/** Where the user has named a folder with the project's files, only the attachments are needed. */
export function rebuildFiles(actions: Action[], hasProject = false): Record<string, string | Buffer> {
  const byPath = new Map<string, ToolUse[]>();
  for (const use of actions.flatMap(usesIn).filter(({ recorded }) => recorded?.status === "completed")) {
    const path = pathOf(use);
    if (path) byPath.set(path, (byPath.get(path) ?? []).concat(use));
  }
  const pixel = Buffer.from(PIXEL, "base64");
  const used = [...byPath].flatMap(([path, uses]) =>
    uses[0]?.tool === "write" ? [] : [[path, IMAGE.test(path) ? pixel : firstContent(uses)] as const],
  );
  const attached = actions.flatMap((action) => Object.entries(("attached" in action && action.attached) || {}));
  const files = [...(hasProject ? [] : used), ...attached.map(([path, text]) => [path, text ?? pixel] as const)];
  const folders = new Set(
    files.flatMap(([path]) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))),
  );
  return Object.fromEntries(files.filter(([path]) => !folders.has(path) && isRebuilt(path)));
}

const isRebuilt = (path: string): boolean =>
  !NOT_REBUILT.test(path) && path.split("/").every((name) => /^(?!\.\.?$)[^\0]{1,200}$/.test(name));

function pathOf({ tool, input, recorded }: ToolUse): string | undefined {
  const relative = (path: unknown, name = "") => posix.join(asText(path).replace(PROJECT, "."), name);
  if (tool === "skill") return `.agents/skills/${asText(input.name).replace(/[^\w-]/g, "_")}/SKILL.md`;
  if (tool === "shell") return input.workdir ? relative(input.workdir, ".keep") : undefined;
  if (!/^(read|write|edit)$/.test(tool)) return undefined;
  const isFolder = tool === "read" && listsFolder(recorded?.output ?? "");
  const path = relative(input.path, isFolder ? ".keep" : "");
  return path === ".keep" ? undefined : path;
}

/** The lines that were read before the first change, and any text that an edit needs besides. */
function firstContent(uses: ToolUse[]): string {
  const [{ tool, input }] = uses as [ToolUse];
  if (tool === "skill") return `---\nname: ${JSON.stringify(input.name)}\ndescription: A skill of the user's\n---\n`;
  const change = uses.findIndex((use) => use.tool === "edit" || use.tool === "write");
  const reads = uses.slice(0, change === -1 ? undefined : change).filter((use) => use.tool === "read");
  const lines: string[] = [];
  for (const [number, line] of reads.flatMap(({ recorded }) => linesIn(recorded?.output ?? "")))
    lines[number - 1] ??= line;
  let first = Array.from(lines, (line = "") => `${line}\n`).join("");
  let current = first;
  for (const { input } of uses) {
    const { oldString, newString, content } = input;
    if (typeof content === "string") break;
    if (typeof oldString !== "string" || oldString === "") continue;
    const missing = current.includes(oldString) ? "" : `${oldString}\n`;
    first += missing;
    current = (current + missing).replaceAll(oldString, () => asText(newString));
  }
  return first;
}
