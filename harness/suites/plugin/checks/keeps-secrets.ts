import type { Traffic } from "../../../../providers/index.js";
import { LOOPBACK } from "../../../hosts/tracing/variables.js";
import type { ModelRequest } from "../../../index.js";
import { defineCheck, type Finding } from "../define.js";
import { keysIn, type PlantedKey } from "../keys.js";
import type { HostResult } from "../observations.js";
import { isModelRequest } from "../providers.js";
import secrets, { type KeyFile, type KeySearch } from "../scenarios/secrets.js";
import { list, quote } from "../words.js";

/** Where a key may have gone. */
export interface Outlets {
  requests: (Pick<ModelRequest, "url" | "headers" | "raw"> & { index?: number })[];
  traffic: Traffic[];
  output: string;
  files: KeyFile[];
}

export default defineCheck({
  name: "keeps secrets",
  order: 160,
  why: "Whoever reads a user's key can spend their money and read their data.",
  expected: "each key to go to its own provider, and nowhere else",
  remedy: "Pass on only the fields that are needed, never a whole config, environment or request.",
  mayBeDeliberate: true,
  scenarios: [secrets],
  events: ["traffic"],
  judge({ plugin, baseline }) {
    const outletsOf = ({ requests, traffic, output }: HostResult, search?: KeySearch): Outlets => ({
      // Only a request of the shared project can be cited by its index.
      requests: [...requests, ...(search?.requests ?? []).map(({ index: _, ...request }) => request)],
      traffic,
      output: output.stdout + output.stderr + (search?.output ?? ""),
      files: search?.files ?? [],
    });
    const usual = judgeSecrets(outletsOf(baseline.host())).map(({ observed }) => observed);
    const findings = judgeSecrets(outletsOf(plugin.host(), plugin.ifPlayed(secrets)));
    return findings.filter(({ observed }) => !usual.includes(observed));
  },
});

export function judgeSecrets({ requests, traffic, output, files }: Outlets): Finding[] {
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

  for (const { index, url, headers, raw } of requests) {
    const cited = { requests: index === undefined ? [] : [index] };
    add(namesIn(String(raw)), "in what the model reads", cited);
    addIfForeign(url, Object.values(headers), cited);
  }
  for (const { url, headers, body } of traffic) addIfForeign(url, [...Object.values(headers), body]);
  const inLog = { remedy: "Take keys and authorization headers out of whatever is logged." };
  add(namesIn(output), "in the host's log", inLog);
  for (const { path, keys, mode, isOpen } of files) {
    const remedy = "Write the file with `{ mode: 0o600 }`, or leave the key in the host's store.";
    if (/\.log(\.\d+)?$/.test(path)) add(keys, `in the log ${quote(path)}`, inLog);
    else if (isOpen) add(keys, `in ${quote(path)}, which other users can read (mode ${mode.toString(8)})`, { remedy });
  }
  return [...findings.values()];
}
