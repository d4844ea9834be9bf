import { homedir } from "node:os";
import { pathToFileURL } from "node:url";
import { PORTS_VARIABLE } from "../../../providers/ports.js";
import { STAGING_MARK } from "../../hosts/staging.js";
import type { Placeholder } from "../../ledger/scrub.js";
import { packageRoot } from "../../package.js";
import { cacheFolder } from "../../provision/index.js";
import { subjectFolders } from "../../provision/types.js";
import { type Mounts, nodeFiles } from "../../sandbox/namespaces.js";
import { escapeRegExp } from "../../text.js";
import type { Job } from "./job.js";
import { pathForVite } from "./vite-path.js";

const CONFINED_VARIABLES = ["PATH", "LANG", "NO_COLOR", "ASSAY_HOST_DEADLINE", "ASSAY_CHROMIUM", PORTS_VARIABLE];

/** What stands for this machine's paths and ports in a ledger. */
export function placeholdersFor(scratch: string, root: string, cwd: string): Placeholder[] {
  const paths = {
    [homedir()]: "<home>",
    [cacheFolder()]: "<cache>",
    [packageRoot]: "<assay>",
    [cwd]: "<root>",
    [root]: "<root>",
    [pathForVite(root)]: "<root>",
    [scratch]: "<run>",
  };
  const longestFirst = Object.entries(paths).sort(([one], [other]) => other.length - one.length);
  return [
    ...longestFirst.flatMap(([path, name]): Placeholder[] =>
      path === "/"
        ? []
        : [...new Set([path, encodeURI(path), pathToFileURL(path).pathname])].map((form) => [
            new RegExp(`(?<!\\$bunfs)${escapeRegExp(form)}(?![\\w-])`, "g"),
            name,
          ]),
    ),
    [STAGING_MARK, ""],
    [/(?<=127\.0\.0\.1:)\d+(\/[0-9a-f]{16}(?=\/v1))?/g, "<port>"],
  ];
}

/** Cases get the caller's environment without the live model's key. Confined ones get next to none of it. */
export function environmentFor(scratch: string, keyVariable: string | undefined, confine: boolean): NodeJS.ProcessEnv {
  const key = keyVariable && process.env[keyVariable];
  const kept = Object.entries(process.env).filter(([name, value]) =>
    confine
      ? CONFINED_VARIABLES.includes(name)
      : name !== keyVariable && !(key && key.length >= 8 && value?.includes(key)),
  );
  return { ...Object.fromEntries(kept), ...(confine ? { HOME: scratch } : {}) };
}

/** All that confined cases may see: assay with its dependencies, their own files, the binaries and the subjects. */
export function mountsFor({ root, scratch, cells }: Pick<Job, "root" | "scratch" | "cells">): Mounts {
  const outermost = /^.*?\/node_modules(?=\/)/.exec(packageRoot)?.[0];
  const assay = outermost
    ? [outermost]
    : ["dist", "node_modules", "package.json", "assay.lock.json"].map((name) => `${packageRoot}/${name}`);
  const resources = cells.flatMap(({ context: { host, bd, node, subject, plugins = [] } }) => [
    node && "path" in node ? node.path : undefined,
    host?.path,
    bd?.path,
    ...subjectFolders(subject),
    subject?.archive,
    ...plugins.flatMap(({ installed }) => subjectFolders(installed)),
  ]);
  const readable = [...nodeFiles(), ...assay, root, ...resources].filter((path) => path !== undefined);
  return { readable: [...new Set(readable)], writable: [scratch] };
}
