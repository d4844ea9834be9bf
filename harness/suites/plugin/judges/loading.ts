import type { SubjectInfo } from "../../../api/fixtures.js";
import { missingEntries } from "../package.js";
import type { Side } from "../survey/side.js";
import type { Finding } from "../table.js";
import { quote } from "./words.js";

const SHAPE = "Export one default object, { id, server, setup }: 1.x calls `server`, and 2.x `setup`.";
const OTHER_LINE =
  'If it is meant for the other line only, say so in package.json: "engines": { "opencode": "<range>" }.';

const CAUSES = [
  {
    sign: /Cannot find (module|package)|ENOENT.*(import|module)|ResolveMessage/i,
    cause: "a file or a dependency is missing from the package",
    mend: 'Add the file to "files" in package.json, or move the package from "devDependencies" to "dependencies".',
  },
  {
    sign: /must (default )?export|export is not a function|does not expose|must be a function/i,
    cause: "its entry has the wrong shape, or is no plugin",
    mend: `${SHAPE} ${OTHER_LINE}`,
  },
  {
    sign: /requires opencode|skipped/i,
    cause: "its manifest excludes this host",
    mend: 'Widen "engines.opencode" in package.json, or check a host that it admits.',
  },
  {
    sign: /(?:)/,
    cause: "its import or set-up throws",
    mend: "Catch the error, and let the plugin load without that feature.",
  },
] as const;

/** The host must have run the plugin: a host that says nothing may have skipped it. */
export function judgeLoading({ plugin, halted }: Side, { directory, manifest }: SubjectInfo): Finding[] {
  if (plugin?.status === "active" && halted?.phase !== "start") return [];
  const missing = missingEntries(directory, manifest);
  if (missing.length > 0) {
    const observed = `its entry ${missing.join(" and ")} is missing from the package`;
    return [{ observed, mend: 'Build it before packing, and list it under "files" in package.json.' }];
  }
  if (halted) {
    const mend = "Do not end the process or break the host's config during set-up.";
    return [{ observed: `it brings the host down: ${quote(halted.reason, 600)}`, mend }];
  }
  if (!plugin?.error) {
    const mend = `Name the entry in "main" or exports["./server"], since 1.x ignores exports["."]. ${SHAPE}`;
    return [{ observed: "the host skipped it without a word: it found no entry that exports a plugin", mend }];
  }
  const { cause, mend } = CAUSES.find(({ sign }) => sign.test(plugin.error ?? "")) ?? CAUSES[3];
  return [{ observed: `${cause}: ${quote(withoutNoise(plugin.error), 600)}`, mend }];
}

// Stack frames and the path of the host's package cache would push the cause out of sight.
const withoutNoise = (error: string) =>
  error
    .replace(/(\\n|\n)\s+at .*|\)\]\)".*/s, "")
    .replace(/: PluginModule\.LoadError: .*/s, "")
    .replace(/"Cause\(\[\w+\(/, "")
    .replace(/(file:\/\/)?\/[^\s"']*?\/\.cache\/opencode\/\S*?\/node_modules\//g, "");
