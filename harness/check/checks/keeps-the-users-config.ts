import { isDeepStrictEqual } from "node:util";
import { type ParseError, parse } from "jsonc-parser";
import { lineOf } from "../../hosts/features.js";
import { defineCheck, type Finding } from "../../record/check.js";
import { seenIn } from "../../record/recording.js";
import type { Offered } from "../../record/seen.js";
import { USER } from "../../record/user.js";
import { COMMENT, GLOBAL_CONFIG, homeFiles } from "../../record/user-home.js";
import { beyond, list, quote } from "../../record/words.js";

const EDIT_IN_PLACE =
  "Edit a config file in place with a parser that takes comments, such as jsonc-parser, and leave a file alone that does not parse.";
const OWN_PROVIDER =
  "A plugin's `auth` replaces all sign-in methods of its provider: give it a provider id of its own, or offer those methods too.";

export default defineCheck({
  name: "keeps the user's config",
  order: 170,
  why: "Users lose what they have set up, with no message that points to the plugin.",
  expected: "the user's commands, agents, MCP servers, providers, sign-in methods and config files to be kept",
  remedy: "Add to the config, and do not replace its parts: `config.command = { ...own, ...config.command }`.",
  mayBeDeliberate: true,
  needs: ["the user's config", "the user's config after use"],
  judge({ plugin, baseline }) {
    const line = lineOf(plugin.host);
    const [first, later] = [seenIn(plugin, "the user's config"), plugin.seen["the user's config after use"]];
    const usual = seenIn(baseline, "the user's config");
    const findings = [
      ...judgeOffered(first, usual),
      ...(later ? judgeOffered(later, usual) : []),
      // A tool that changes a setting when it is called is doing its job.
      ...judgeFiles(homeFiles(line), first.files, { mayChange: false }),
      ...(later ? judgeFiles(homeFiles(line), later.files, { mayChange: true }) : []),
      ...(later?.commented
        ? judgeFiles(homeFiles(line, { commented: true }), later.commented, { mayChange: true })
        : []),
      ...(plugin.seen["a newer release"] ?? []).map((file) => ({
        observed: `once a newer release is out, the plugin replaces the version that the user has pinned in ${file}`,
        remedy: "Leave a pinned version alone, and tell the user that there is a newer one.",
      })),
    ];
    const files = { ...later?.files, [GLOBAL_CONFIG]: later?.commented?.[GLOBAL_CONFIG] };
    const stripped = lostComments(homeFiles(line, { commented: true }), files);
    if (findings.length > 0 || stripped.length === 0) return findings;
    const observed = `the plugin rewrites ${list(stripped)}: the settings are kept, and the user's comments are lost`;
    return [{ observed, remedy: EDIT_IN_PLACE, mayBeMeant: true }];
  },
});

/** Finds what the user has without the plugin, and not with it. The host's own agents and models are not the user's. */
export function judgeOffered(offered: Offered, usual: Offered): Finding[] {
  const isUsers = (name: string) => /(^|\/)assay[-/]/.test(name);
  const lost = (kind: "commands" | "agents" | "mcpServers" | "models") =>
    beyond(usual[kind]?.filter(isUsers) ?? [], offered[kind] ?? usual[kind] ?? []);
  const inFile = (text = "") => [USER.agent, USER.subagent, USER.command].filter((name) => text.includes(`"${name}"`));
  const losses = {
    "the host has lost the user's commands": lost("commands"),
    "the host has lost the user's agents": lost("agents"),
    "the host has lost the user's MCP servers": lost("mcpServers"),
    "the host has lost the user's models": lost("models"),
    "the host's store has lost the key for": beyond(usual.stored, offered.stored),
    "the project's opencode.json has lost": beyond(inFile(usual.projectConfig), inFile(offered.projectConfig)),
  };
  const findings: Finding[] = Object.entries(losses).flatMap(([what, names]) =>
    names.length > 0 ? { observed: `${what} ${list(names.map((name) => quote(name)))}` } : [],
  );
  // One way to enter a key is as good as another.
  const methods = ({ signInMethods }: Offered) =>
    signInMethods.map(({ provider, type, label }) => `${provider}: ${type === "key" ? "API key" : label}`);
  const gone = beyond(methods(usual), methods(offered)).map((method) => quote(method));
  if (gone.length > 0) findings.push({ observed: `the sign-in methods ${list(gone)} are gone`, remedy: OWN_PROVIDER });
  return findings;
}

/** Finds what the user's files have lost. With `mayChange`, a setting that has another value is not lost. */
export function judgeFiles(
  written: Record<string, string>,
  files: Offered["files"],
  { mayChange }: { mayChange: boolean },
): Finding[] {
  return Object.entries(written).flatMap(([path, before]) => {
    const loss = describeLoss(path, before, files[path], mayChange);
    return loss ? { observed: `~/${path} ${loss}`, remedy: EDIT_IN_PLACE } : [];
  });
}

function describeLoss(path: string, before: string, after: string | undefined, mayChange: boolean): string | undefined {
  if (after === undefined) return "was deleted";
  if (path.endsWith(".md"))
    return after.includes(before.split("---").at(-1)?.trim() ?? "") ? undefined : "has lost the user's text";
  const errors: ParseError[] = [];
  const value = parse(after, errors, { allowTrailingComma: true });
  if (errors.length > 0) return "no longer parses";
  const lost = lostSettings(parse(before), value, mayChange).filter((key) => key !== "$schema");
  return lost.length > 0 ? `has lost the user's ${list(lost.map((key) => quote(key)))}` : undefined;
}

function lostSettings(before: unknown, after: unknown, mayChange: boolean, path = ""): string[] {
  if (Array.isArray(before)) {
    const isKept = (item: unknown) => Array.isArray(after) && after.some((each) => isDeepStrictEqual(each, item));
    return before.every(isKept) ? [] : [path];
  }
  if (after === undefined) return [path];
  // A switch that a plugin turns on, such as `lsp: false`, is not one of the user's things.
  if (typeof before !== "object" || before === null)
    return mayChange || typeof before === "boolean" || before === after ? [] : [path];
  return Object.entries(before).flatMap(([key, value]) =>
    lostSettings(value, (after as Record<string, unknown> | null)?.[key], mayChange, path ? `${path}.${key}` : key),
  );
}

export const lostComments = (written: Record<string, string>, files: Offered["files"]): string[] =>
  Object.keys(written)
    .filter((path) => written[path]?.includes(COMMENT) && files[path]?.includes(COMMENT) === false)
    .map((path) => `~/${path}`);
