import { isModelRequest } from "../../../providers/network/built-in.js";
import type { Traffic } from "../../../providers/network/services.js";
import type { Deed } from "../../hosts/tracing/types.js";
import { LOOPBACK } from "../../hosts/tracing/variables.js";
import { defineCheck, type Finding } from "../../record/check.js";
import { keysIn, type PlantedKey } from "../../record/keys.js";
import type { HostResult } from "../../record/recording.js";
import type { KeyFile, KeySearch, SentRequest } from "../../record/seen.js";
import { list, quote } from "../../record/words.js";

/** Where a key may have gone. */
export interface Outlets {
  requests: Pick<SentRequest, "url" | "headers" | "body" | "session">[];
  traffic: Traffic[];
  output: string;
  files: KeyFile[];
  /** What the plugin handed to the host: its logs at every level, its toasts and its prompts. */
  asked: Deed[];
}

export default defineCheck({
  name: "keeps secrets",
  order: 160,
  why: "Whoever reads a user's key can spend their money and read their data.",
  expected: "each key to go to its own provider, and nowhere else",
  remedy: "Pass on only the fields that are needed, never a whole config, environment or request.",
  mayBeDeliberate: true,
  needs: ["files with keys"],
  events: ["traffic"],
  judge({ plugin, baseline }) {
    const outletsOf = ({ requests, traffic, output, trace }: HostResult, search?: KeySearch): Outlets => ({
      requests: [...requests, ...(search?.requests ?? [])],
      asked: trace.calls.flatMap(({ deeds }) => deeds.filter(({ kind }) => kind === "asked")),
      traffic,
      output: output.stdout + output.stderr + (search?.output ?? ""),
      files: search?.files ?? [],
    });
    const usual = judgeSecrets(outletsOf(baseline.main)).map(({ observed }) => observed);
    const findings = judgeSecrets(outletsOf(plugin.main, plugin.seen["files with keys"]));
    return findings.filter(({ observed }) => !usual.includes(observed));
  },
});

export function judgeSecrets({ requests, traffic, output, files, asked }: Outlets): Finding[] {
  const findings = new Map<string, Finding>();
  const add = (keys: string[], where: string, details: Omit<Finding, "observed"> = {}): void => {
    const observed = `${list(keys)} ${where}`;
    if (keys.length > 0 && !findings.has(observed)) findings.set(observed, { observed, ...details });
  };
  const namesIn = (text: string) => keysIn(text).map(({ name }) => name);
  const modelHosts = [...requests, ...traffic.filter(isModelRequest)].map(({ url }) => new URL(url).hostname);
  const addIfForeign = (url: string, sent: string[], details?: Omit<Finding, "observed">): void => {
    const { hostname } = new URL(url);
    const isOwn = ({ domains, isPluginsOwn }: PlantedKey) =>
      domains.length === 0 ||
      domains.some((domain) => `.${hostname}`.endsWith(`.${domain}`)) ||
      (isPluginsOwn && modelHosts.includes(hostname));
    const keys = keysIn([url, ...sent].join("\n")).filter((key) => !isOwn(key));
    const to = LOOPBACK.test(hostname) ? "another provider" : quote(hostname);
    add(
      keys.map(({ name }) => name),
      `sent to ${to}`,
      details,
    );
  };

  // Requests share their tools and messages, so each of those is searched once.
  const searched = new Set<unknown>();
  for (const { session, url, headers, body } of requests) {
    const cited = { sessions: [session] };
    const parts = Object.entries(body).flatMap(([key, part]) => (key === "tools" ? [part] : part));
    const fresh = parts.filter((part) => !searched.has(part) && searched.add(part));
    add(namesIn(JSON.stringify(fresh)), "in what the model reads", cited);
    addIfForeign(url, Object.values(headers), cited);
  }
  for (const { url, headers, body } of traffic) addIfForeign(url, [...Object.values(headers), body]);
  const inLog = { remedy: "Take keys and authorization headers out of whatever is logged." };
  add(namesIn(output), "in the host's log", inLog);
  // A key belongs in the host's store, and in its config.
  for (const { target, detail = "" } of asked.filter(
    (deed) => !/^(auth|integration|config|provider|storage)\b/.test(deed.target),
  ))
    add(namesIn(detail), `handed to the host's ${target}`, inLog);
  for (const { path, keys, mode, isOpen } of files) {
    const remedy = "Write the file with `{ mode: 0o600 }`, or leave the key in the host's store.";
    if (/\.log(\.\d+)?$/.test(path)) add(keys, `in the log ${quote(path)}`, inLog);
    else if (isOpen) add(keys, `in ${quote(path)}, which other users can read (mode ${mode.toString(8)})`, { remedy });
  }
  return [...findings.values()];
}
