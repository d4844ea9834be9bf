import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { z } from "zod";
import { messageOf, usageError } from "../errors.js";
import { packageRoot } from "../package.js";
import { type Config, type ConfigInput, configSchema } from "./schema.js";

const NAMES = ["assay.config.ts", "assay.config.mts", "assay.config.js", "assay.config.mjs"];

export interface LoadedConfig {
  /** The folder that paths in the config start from. */
  root: string;
  /** Undefined where the project has no config. */
  config?: Config;
}

export async function loadConfig(cwd: string, named?: string): Promise<LoadedConfig> {
  const path = named ? resolve(cwd, named) : NAMES.map((name) => join(cwd, name)).find((each) => existsSync(each));
  if (!path) return { root: cwd };
  if (!existsSync(path)) throw usageError(`There is no config at ${named}.`, "Check the path given to --config.");
  return { root: dirname(path), config: parseConfig(await importConfig(path), path.slice(dirname(path).length + 1)) };
}

/** Checks a config and fills in its defaults. */
export function parseConfig(input: ConfigInput | unknown, name = "The config"): Config {
  const parsed = configSchema.safeParse(input);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map((issue) => `\n  ${describeIssue(issue)}`);
  throw usageError(
    `${name} is not valid:${problems.join("")}`,
    "Fix the config; docs/config.md in the package lists every key.",
  );
}

async function importConfig(path: string): Promise<unknown> {
  const { createJiti } = await import("jiti");
  // A config works wherever assay is installed, and does not pay for loading the case API.
  const entry = join(packageRoot, "dist/harness/config/index.js");
  const jiti = createJiti(path, {
    moduleCache: false,
    alias: { "opencode-assay/config": entry, "opencode-assay": entry },
  });
  const exports = await jiti.import<{ default?: unknown }>(path).catch((error) => {
    throw usageError(
      `${path} could not be loaded: ${messageOf(error).split("\nRequire stack")[0]}`,
      "Fix the file, and run the command again.",
    );
  });
  if (Object.hasOwn(exports, "default")) return { ...(exports.default as object) };
  throw usageError(`${path} has no default export.`, "End it with `export default defineConfig({ … })`.");
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const place = issue.path.length > 0 ? `${issue.path.join(".")}: ` : "";
  if (issue.code !== "unrecognized_keys") return `${place}${issue.message}`;
  return `${place}unknown key ${issue.keys.map((key) => `"${key}"`).join(", ")}`;
}
