import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import valid from "semver/functions/valid.js";
import { AssayError, ExitCode } from "../../errors.js";
import type { RecordOf } from "../../ledger/records.js";
import { install as installPackages } from "../../provision/packages/install.js";
import type { Progress } from "../../provision/types.js";
import { oneLine } from "../../report/text.js";
import { notFromAssay } from "./sources.js";

type Package = Pick<RecordOf<"package">, "name" | "version">;

const NAME = /^(@\w[\w.-]*\/)?\w[\w.-]*$/;

/**
 * Gives `root` the packages that its cases imported, in their recorded versions: assay's own copy where that is the
 * same, or else the registry's. `staging` is an empty folder, where npm meets no `.npmrc` from the ledger.
 */
export async function restorePackages(all: Package[], root: string, staging: string, progress: Progress) {
  const odd = all.find(({ name, version }) => !NAME.test(name) || valid(version) !== version.split("+")[0]);
  if (odd) throw notFromAssay(`"${oneLine(`${odd.name}@${odd.version}`)}" is not a valid package and version`);
  const modules = join(root, "node_modules");
  // A project whose fixtures brought a node_modules of their own has all that it used in it.
  if (existsSync(modules)) return;
  const packages = [...new Map(all.map((each) => [each.name, { ...each, own: ownCopy(each) }])).values()];
  const wanted = packages.filter(({ own }) => !own).map(({ name, version }) => `${name}@${version}`);
  if (wanted.length > 0) renameSync(await install(wanted, staging, progress), modules);
  for (const { name, own } of packages) {
    if (!own || existsSync(join(modules, name))) continue;
    mkdirSync(dirname(join(modules, name)), { recursive: true });
    symlinkSync(own, join(modules, name));
  }
}

function ownCopy({ name, version }: Package): string | undefined {
  const folders = createRequire(import.meta.url).resolve.paths(`${name}/`) ?? [];
  const manifest = folders.map((folder) => join(folder, name, "package.json")).find((path) => existsSync(path));
  const isSame = manifest && JSON.parse(readFileSync(manifest, "utf8")).version === version;
  return isSame ? realpathSync(dirname(manifest)) : undefined;
}

async function install(specs: string[], folder: string, progress: Progress): Promise<string> {
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true }));
  const step = progress.step(`Installing what the case imports: ${specs.join(", ")}`);
  const failure = await installPackages({ folder, add: specs, force: true }).finally(() => step.done());
  if (!failure) return join(folder, "node_modules");
  throw new AssayError(`The case imports ${specs.join(", ")}, which npm could not install:\n${failure.message}`, {
    exitCode: ExitCode.undecided,
    remedy: "A ledger names these packages and does not hold them. Point npm at a registry that has them.",
  });
}
