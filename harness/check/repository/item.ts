import { type Definition, hostName, unknownKeys } from "../../components/source/definition.js";
import type { WrittenRule } from "../../components/source/rules.js";

/** What a file says of an agent, a command or a skill. It is plain data, because it travels to the cases. */
export interface Item {
  kind: "agent" | "command" | "skill";
  /** The file that its author edits, and the one that a host reads. */
  file: string;
  loadedFrom: string;
  /** By release line. Null where that line would not load the file. */
  names: { 1: string | null; 2: string | null };
  /** The text fields of the frontmatter that the hosts act on. */
  fields: { description?: string; mode?: string; model?: string; agent?: string };
  disabled: boolean;
  /** Passages of the body that reach the model unchanged. */
  excerpts: string[];
  unknownKeys: string[];
  rules: WrittenRule[];
  /** What is wrong with the file, each with its line, to explain a failure. */
  faults: string[];
  /** False when the frontmatter could not be parsed, so that its rules are unknown. */
  readable: boolean;
  /** Whether it parses only at the second attempt. */
  fragile: boolean;
}

/** All that the cases know of the files beside it. */
export interface Inventory {
  items: Item[];
  /** A file's excerpts are null when its config names it and it is not there. */
  instructions: { file: string; excerpts: string[] | null }[];
  /** The rules of the config files, which hold for every agent. */
  shared: { file: string; rules: WrittenRule[] }[];
  hasPlugins?: boolean;
}

export function itemOf(kind: Item["kind"], definition: Definition, file: string): Item {
  const { rules, frontmatter } = definition;
  const { data, body } = frontmatter;
  const keys = {
    agent: ["description", "mode", "model"],
    command: ["description", "model", "agent"],
    skill: ["description"],
  }[kind];
  return {
    kind,
    file,
    loadedFrom: file,
    names: { 1: hostName(definition, 1) ?? null, 2: hostName(definition, 2) ?? null },
    fields: Object.fromEntries(keys.flatMap((key) => (typeof data[key] === "string" ? [[key, data[key]]] : []))),
    disabled: kind === "agent" && data.disable === true,
    excerpts: excerptsOf(kind === "command" ? body.replace(placeholders, "\n") : body),
    unknownKeys: unknownKeys(definition),
    rules,
    faults: [],
    readable: true,
    fragile: frontmatter.repaired.length > 0,
  };
}

const placeholders = /\$ARGUMENTS|\$\d+|!`[^`]+`/g;

/** The start of the first line and the end of the last, which together show that nothing was cut. */
export function excerptsOf(text: string): string[] {
  const lines = text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const ends = [[...(lines[0] ?? "")].slice(0, 200), [...(lines.at(-1) ?? "")].slice(-200)];
  return [...new Set(ends.map((chars) => chars.join("")))].filter(Boolean);
}
