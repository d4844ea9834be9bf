import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { usageError } from "../../errors.js";

const MOST_PLUGINS = 5000;
const LARGEST_LIST = 2 ** 20;
const FORM = "Write one plugin on each line: an npm spec, or a path from the list's folder. # starts a comment.";

export function readList(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) {
    throw usageError(`${path}, given to --from, ${stats ? "is a folder" : "does not exist"}.`, FORM);
  }
  if (stats.size > LARGEST_LIST) throw usageError(`${path} is over the limit of 1 MB for a list.`, FORM);
  return parseList(new TextDecoder().decode(readFileSync(path)), path);
}

/** The specs of a list, each once, in order. */
export function parseList(text: string, label: string): string[] {
  const lines = text.split(/\r\n?|\n/).map((line) => withoutComment(line.trim(), dirname(label)));
  const refuse = (index: number, fault: string, remedy: string) =>
    usageError(`${label}, line ${index + 1}: ${fault}.`, remedy);
  for (const [index, line] of lines.entries()) {
    if (/[\0\uFFFD]/.test(line)) throw refuse(index, "this is not UTF-8 text", "Save the list as UTF-8.");
    if (/^[-*[{"']|[,;]$|\p{Cc}/u.test(line)) throw refuse(index, "this is neither an npm spec nor a path", FORM);
  }
  const specs = [...new Set(lines.filter(Boolean))];
  if (specs.length === 0) throw usageError(`${label} names no plugin.`, FORM);
  if (specs.length > MOST_PLUGINS) {
    throw usageError(`${label} names ${specs.length} plugins, over the limit of ${MOST_PLUGINS}.`, "Split the list.");
  }
  return specs;
}

/** A path may hold " #" too, so the longest reading that exists counts. A comment never starts within a word. */
function withoutComment(line: string, folder: string): string {
  const cuts = [...line.matchAll(/(^|\s+)#/g)].map(({ index }) => line.slice(0, index));
  if (!cuts[0]) return cuts[0] ?? line;
  return [...cuts, line].findLast((path) => existsSync(resolve(folder, path))) ?? cuts[0];
}

/** Deals the items out in turn, so that neighbours in a list, which are often alike, go to different shards. */
export function takeShard<Item>(items: Item[], shard: string | undefined): Item[] {
  const [index = 1, total = 1] = shard?.split("/").map(Number) ?? [];
  return items.filter((_, at) => at % total === index - 1);
}
