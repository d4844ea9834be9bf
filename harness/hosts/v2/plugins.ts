import { existsSync, realpathSync, statSync } from "node:fs";
import { z } from "zod";
import type { NamedPlugin, PluginState } from "../types.js";

export const listedPlugin = z.object({
  source: z.object({ target: z.string().optional(), path: z.string().optional() }),
  state: z.object({ status: z.string(), error: z.string().optional(), ref: z.string().optional() }),
});

export function stateOf(
  { name, spec, path }: NamedPlugin,
  listed: z.infer<typeof listedPlugin>[],
  log: string,
): PluginState {
  // For a folder, 2.1 lists its entry file and 2.2 the folder.
  const paths = path && existsSync(path) ? [path, realpathSync(path)] : [path];
  const { state } =
    listed.find(({ source }) => (source.path ? paths.includes(source.path) : source.target === spec)) ??
    listed.find(({ source }) => paths.some((each) => each && source.path?.startsWith(`${each}/`))) ??
    {};
  if (state?.status === "active") return { name, status: "active" };
  if (!state && path && statSync(path, { throwIfNoEntry: false })?.isFile()) {
    const error =
      "OpenCode 2.x loads no single file from a config. Name a folder, or put the file in .opencode/plugins/.";
    return { name, status: "skipped", error };
  }
  if (!state) return { name, status: "skipped" };
  const { error = "", ref } = state;
  const cause = causeIn(log.split("\n").find((line) => ref && line.includes(ref)));
  return { name, status: "failed", error: cause.includes(error) ? cause : [error, cause].filter(Boolean).join(": ") };
}

/** The cause in a line of the log, without the host's wrapping and stack. A schema error has its key on a line of its own. */
function causeIn(line = ""): string {
  const [, quoted = ""] = / cause="((?:\\.|[^"\\])*)"/.exec(line) ?? [];
  return quoted
    .replace(/\\(.)/g, (_, escaped) => (escaped === "n" ? "\n" : escaped))
    .replace(/^Cause\(\[\w+\((?:PluginModule\.LoadError: )?(.*)\)\]\)$/s, "$1")
    .replace(/\n\s+at (?=\[)/g, " at ")
    .replace(/\n\s+at .*\/\$bunfs\/.*/g, "");
}
