import { existsSync } from "node:fs";
import { defineConfig } from "opencode-assay/config";

const hosts = ["1.18.27", "1.19.5", "2.1.2", "2.2.5"];
const bd = ["1.0.5", "1.3.1"];

const suites = {
  hosts: { files: "cases/hosts/**/*.case.ts", hosts },
  bd: { files: "cases/bd/**/*.case.ts", subject: "./plugin", hosts: [], bd },
  plugin: { files: "cases/plugin/**/*.case.ts", subject: "./plugin", hosts, bd },
  live: {
    files: "cases/live/**/*.case.ts",
    subject: "./plugin",
    hosts: ["1.19.5", "2.2.5"],
    bd: ["1.0.5"],
    live: true,
    optional: true,
  },
};
const has = (path: string) => existsSync(new URL(path, import.meta.url));
const present = Object.keys(suites).filter((name) => has(`cases/${name}`));
const load = (file: string) =>
  Promise.all(present.flatMap((name) => (has(`cases/${name}/${file}`) ? import(`./cases/${name}/${file}`) : [])));

export default defineConfig({
  suites: Object.fromEntries(Object.entries(suites).filter(([name]) => present.includes(name))),
  requirements: Object.assign({}, ...(await load("requirements.ts")).map((each) => each.requirements)),
  knownFailures: (await load("known-failures.ts")).flatMap((each) => each.knownFailures),
  optional: { bd: ["1.3.1"] },
});
