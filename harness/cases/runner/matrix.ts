import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import { globSync } from "tinyglobby";
import type { Dialect } from "../../../providers/types.js";
import type { Config, Suite } from "../../config/schema.js";
import { usageError } from "../../errors.js";

/** What narrows a run. Hosts and bd are specs: a version, or `version=path`. */
export interface Selection {
  /** Files, folders or parts of paths. */
  files?: string[];
  suites?: string[];
  /** A part of a title, or a regular expression. */
  name?: string;
  /** Whether `name` is the whole title. */
  exact?: boolean;
  shard?: string;
  hosts?: string[];
  bd?: string[];
  dialects?: Dialect[];
  /** For a choice of cells that is no cross product. */
  keepsCell?(suite: string, cell: CellSpec): boolean;
}

export interface CellSpec {
  host: string | null;
  bd: string | null;
  dialect: Dialect;
}

export interface SuitePlan {
  name: string;
  suite: Suite;
  declared: { files: string[]; cells: CellSpec[] };
  selected: { files: string[]; cells: CellSpec[] };
}

export const versionOf = <Spec extends string | null>(spec: Spec): Spec =>
  (spec?.replace(/^v|=.*/gs, "") ?? null) as Spec;

const NOT_CASES = ["**/node_modules/**", "**/.git/**", "ledgers/**"];

/** Lays out what the config declares, and the part of it that is selected. */
export function planSuites(
  root: string,
  config: Config,
  selection: Selection,
  defaultHosts: string[],
  listFiles = (patterns: string[]) => globSync(patterns, { cwd: root, ignore: NOT_CASES }),
): SuitePlan[] {
  const suites = Object.entries(config.suites).map(([name, suite]) => ({
    name,
    suite,
    hosts: suite.hosts ?? defaultHosts,
  }));
  const chooseHosts = chooser(
    selection.hosts,
    suites.flatMap(({ hosts }) => hosts),
  );
  const chooseBd = chooser(
    selection.bd,
    suites.flatMap(({ suite }) => suite.bd),
  );
  const plans = suites.map(({ name, suite, hosts }): SuitePlan => {
    const files = listFiles(suite.files).sort();
    const isChosen = !selection.suites?.length || selection.suites.includes(name);
    const dialects = selection.dialects?.length && hosts.length > 0 ? selection.dialects : suite.dialects;
    const cells = isChosen
      ? cross(chooseHosts(hosts), chooseBd(suite.bd), dialects).filter(
          (cell) => selection.keepsCell?.(name, cell) ?? true,
        )
      : [];
    const selected = files.filter((file) => selection.files?.some((filter) => matches(root, file, filter)) ?? true);
    return {
      name,
      suite,
      declared: { files, cells: cross(orNone(hosts), orNone(suite.bd), suite.dialects) },
      selected: { files: selection.files?.length ? selected : files, cells },
    };
  });
  refuseEmpty(root, plans, selection);
  return plans;
}

// A version that some suite declares runs in those suites. Any other runs in every suite that uses such a binary.
function chooser(named: string[] = [], declaredAnywhere: string[]): (declared: string[]) => (string | null)[] {
  const known = new Set(declaredAnywhere.map(versionOf));
  return (declared) => {
    if (declared.length === 0 || named.length === 0) return orNone(declared);
    return [...new Set(named)].flatMap((spec) => {
      const own = declared.find((each) => versionOf(each) === versionOf(spec));
      if (own) return spec.includes("=") ? spec : own;
      return known.has(versionOf(spec)) ? [] : spec;
    });
  };
}

const orNone = (specs: string[]): (string | null)[] => (specs.length > 0 ? [...new Set(specs)] : [null]);

function cross(hosts: (string | null)[], bds: (string | null)[], dialects: Dialect[]): CellSpec[] {
  const spoken = (host: string | null): Dialect[] => (host ? [...new Set(dialects)] : dialects.slice(0, 1));
  return bds.flatMap((bd) => hosts.flatMap((host) => spoken(host).map((dialect) => ({ host, bd, dialect }))));
}

function matches(root: string, file: string, filter: string): boolean {
  if (!existsSync(filter)) return file.includes(filter);
  const path = relative(root, resolve(filter));
  return path === "" || file === path || file.startsWith(`${path}/`);
}

function refuseEmpty(root: string, plans: SuitePlan[], selection: Selection): void {
  const unknown = selection.suites?.find((name) => !plans.some((plan) => plan.name === name));
  if (unknown)
    throw usageError(`There is no suite "${unknown}".`, `The suites are ${plans.map(({ name }) => name).join(", ")}.`);
  const empty = plans.find(({ declared }) => declared.files.length === 0);
  if (empty) {
    throw usageError(
      `No case file matches ${empty.suite.files.join(" or ")} (the suite "${empty.name}").`,
      "Write a `*.case.ts` file, or start one with `assay init`. `assay check .` needs none.",
    );
  }
  const files = plans.flatMap(({ declared }) => declared.files);
  const idle = selection.files?.find((filter) => !files.some((file) => matches(root, file, filter)));
  if (idle)
    throw usageError(`No case file of any suite matches "${idle}".`, "Check the path, and the suites' `files`.");
  if (!plans.some(({ selected }) => selected.files.length > 0 && selected.cells.length > 0)) {
    throw usageError(
      "No suite has those files on those versions.",
      "Leave out --host, --bd or --suite, or name other files.",
    );
  }
}
