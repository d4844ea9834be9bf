import type { ToolCall } from "../../../providers/types.js";

/** The script that makes one call. Its first line tells it from a script that a case wrote with `execute()`. */
export const scriptFor = ({ tool, input }: ToolCall, path: string[]): string =>
  `// call ${tool}\nreturn await ${expressionOf(path)}(${JSON.stringify(input)})`;

/** The call that `scriptFor` wrote this script for, if it did. */
export function callIn(script: unknown): ToolCall | undefined {
  const [, tool, input] = /^\/\/ call (\S+)\nreturn await tools[^(]+\((\{.*\})\)$/s.exec(String(script)) ?? [];
  try {
    return tool && input ? { tool, input: JSON.parse(input) } : undefined;
  } catch {
    // A plugin's hook rewrote the script.
    return undefined;
  }
}

/** Tells whether the catalog in a request's text has a tool. Of a large namespace it shows some, and counts the rest. */
export function catalogOf(text: string): (path: string[]) => boolean {
  const shortened = [...text.matchAll(/^- (\S+) \(\d+ tools?, (?:\d+|none) shown\)/gm)].map(([, name]) => `${name}.`);
  return (path) =>
    text.includes(`- ${expressionOf(path)}(`) || shortened.some((name) => `${path.join(".")}.`.startsWith(name));
}

/** The text without the entries of the catalog, which describe tools. */
export const withoutCatalog = (text: string): string =>
  text.replace(/^ *- (tools[.[].*|\S+ \(\d+ tools?[,)].*)$/gm, "");

const SECTION = /^# Code Mode\n.*?^## [^\n]*\n\n(?:(?:- \S+ \(\d+ tools?|[ }])[^\n]*\n?)*/gms;
const UPDATE = /<system-update>\s*(?:The )?Code Mode tool.*?<\/system-update>/gs;

/** The text without all that the host says of code mode, which changes as tools appear and MCP servers connect. */
export const withoutCodeMode = (text: string): string => withoutCatalog(text.replace(UPDATE, "").replace(SECTION, ""));

const expressionOf = (path: string[]): string =>
  `tools${path.map((key) => (/^[A-Za-z_$][\w$]*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`)).join("")}`;
