import { whySkipped } from "../../hosts/entry.js";
import { lineOf } from "../../hosts/features.js";
import { defineCheck, type Finding } from "../../record/check.js";
import { type HostResult, isLoaded, type Recording, seenIn } from "../../record/recording.js";
import { quote } from "../../record/words.js";
import { unloadedInTui } from "./keeps-the-screen.js";

const SHAPE = "Export one default object, { id, server, setup }: 1.x calls `server`, and 2.x `setup`.";
const OTHER_LINE =
  'If the plugin is for only 1.x or only 2.x, say so in package.json: "engines": { "opencode": "<range>" }.';

const CAUSES: { sign: RegExp; cause: string; remedy: string; isWhole?: boolean }[] = [
  {
    sign: /must export a default definition with an id and an effect or setup/,
    cause:
      "the plugin's entry has the wrong shape for OpenCode 2.x, which needs a default export with `id` and `setup`",
    remedy: `${SHAPE} ${OTHER_LINE}`,
    isWhole: true,
  },
  {
    sign: /Cannot find (module|package)|ENOENT.*(import|module)|ResolveMessage/i,
    cause: "a file or a dependency is missing from the package",
    remedy: 'Add the file to "files" in package.json, or move the package from "devDependencies" to "dependencies".',
  },
  {
    sign: /ECONN(RESET|REFUSED)|ENOTFOUND|fetch failed|Unable to connect|socket connection was closed/,
    cause: "the plugin does not load without a network, and the sandbox has none",
    remedy: "Catch the error of each request in set-up, and go on without the answer.",
  },
  {
    sign: /must (default )?export|export is not a function|does not expose|must be a function/i,
    cause: "the plugin's entry has the wrong shape, or is no plugin",
    remedy: `${SHAPE} ${OTHER_LINE}`,
  },
  {
    sign: /requires opencode|skipped/i,
    cause: "the plugin's manifest excludes this host",
    remedy: 'Widen "engines.opencode" in package.json, or name a release in that range with --host.',
  },
];

export default defineCheck({
  name: "loads",
  order: 10,
  why: "Users get a plugin that does nothing, often with no message.",
  expected: "the host to load the packed plugin and run its set-up",
  remedy: "Catch the error, and let the plugin load without that feature.",
  needs: [],
  events: ["action"],
  judge({ plugin }) {
    const host = plugin.untouched ?? plugin.main;
    const { calls } = plugin.main.trace;
    if (!isLoaded(host)) {
      const at = calls.find(({ kind, name, error }) => error && (kind === "setup" || name === "config"))?.error?.at;
      const isSkipped = host.plugins.some(({ status }) => status === "skipped");
      return [{ ...(isSkipped && { code: "skipped" }), ...explain(host, plugin, at) }];
    }
    const returned = calls.find(({ kind, name }) => kind === "setup" && name === "set-up")?.returned;
    if (returned && returned !== "an Effect") {
      const observed = `the plugin's \`setup\` returns ${returned}, and may return only a clean-up function, so nothing is registered`;
      return [{ observed, remedy: 'On 2.x, register each hook on the context: `ctx.session.hook("prompt", …)`.' }];
    }
    // The host lists no plugin that has only a TUI part.
    return host.plugins.length > 0 ? [] : unloadedInTui(seenIn(plugin, "a turn in the TUI")?.visit.plugins ?? []);
  },
});

function explain({ plugins, startError }: HostResult, { subject, host }: Recording, at: string | undefined): Finding {
  const { name = subject.name, error } = plugins.find(({ status }) => status !== "active") ?? {};
  const skipped = whySkipped(name, lineOf(host));
  if (skipped) return { observed: skipped, remedy: "Rename the package: OpenCode skips it because of its name." };
  const missing = subject.missingEntry;
  if (missing) {
    const observed = `the plugin's entry ${missing} is missing from the package`;
    return { observed, remedy: 'Build it before packing, and list it under "files" in package.json.' };
  }
  if (startError) {
    const remedy = "Do not end the process or break the host's config during set-up.";
    return { observed: `the plugin brings the host down: ${quote(startError.message, 600)}`, remedy };
  }
  if (!error) {
    const remedy = `Name the entry in "main" or exports["./server"], since 1.x ignores exports["."]. ${SHAPE}`;
    return { observed: "the host skipped the plugin without a word: it found no entry that exports one", remedy };
  }
  const {
    cause = "the plugin's import or set-up throws",
    remedy,
    isWhole,
  } = CAUSES.find(({ sign }) => sign.test(error)) ?? {};
  if (isWhole) return { observed: cause, remedy, code: "other-line" };
  return { observed: `${cause}${at ? ` at ${at}` : ""}: ${quote(withoutNoise(error), 600)}`, remedy };
}

// Stack frames and the path of the host's package cache would push the cause out of sight.
export const withoutNoise = (error: string): string =>
  error
    .replace(/(\\n|\n)\s+at (?!\[).*|\)\]\)".*/s, "")
    .replace(/(\\n|\n)\s+(?=at \[)/g, " ")
    .replace(/: PluginModule\.LoadError: .*/s, "")
    .replace(/^"(.*)"$/s, "$1")
    .replace(/"Cause\(\[\w+\(/, "")
    .replace(/(file:\/\/)?[/<][^\s"']*?\/\.cache\/opencode\/\S*?\/node_modules\//g, "");
