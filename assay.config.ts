import { defineConfig } from "opencode-assay/config";
import { requirements as ofBd } from "./cases/bd/requirements.js";
import { knownFailures as hostLimits } from "./cases/hosts/known-failures.js";
import { requirements as ofHosts } from "./cases/hosts/requirements.js";
import { requirements as ofLive } from "./cases/live/requirements.js";
import { knownFailures as pluginLimits } from "./cases/plugin/known-failures.js";
import { requirements as ofPlugin } from "./cases/plugin/requirements.js";
import { liveModel, requirements as ofZen } from "./cases/zen/endpoint.js";

const hosts = ["1.18.27", "1.19.5", "1.19.6", "2.1.2", "2.2.5"];
const bd = ["1.0.5", "1.3.1"];
const subject = "./plugin";

export default defineConfig({
  suites: {
    hosts: { files: "cases/hosts/*.case.ts", hosts },
    bd: { files: "cases/bd/*.case.ts", subject, hosts: [], bd },
    plugin: { files: "cases/plugin/*.case.ts", subject, hosts, bd },
    live: { files: "cases/live/*.case.ts", subject, bd: ["1.0.5"], live: true, optional: true },
    zen: { files: "cases/zen/*.case.ts", hosts, params: { model: liveModel() }, live: true, optional: true },
  },
  requirements: { ...ofHosts, ...ofBd, ...ofPlugin, ...ofLive, ...ofZen },
  knownFailures: [...hostLimits, ...pluginLimits],
  // It comes from its release archive only. Where that is out of reach, its cells are blocked and listed.
  optional: { bd: ["1.3.1"] },
  // What a release needs. The plugin refuses a bd older than 1.3.1 unless told otherwise, so 1.0.5 alone is not enough.
  policy: { requiredBd: ["1.3.1"], cleanCommit: true, pinnedBinaries: true, namespaceIsolation: true, noReuse: true },
});
