import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { CONFIG_NAMES } from "../../hosts/setup/plugin-sources.js";

const marks = ["AGENTS.md", ".opencode", ".agents/skills"];

// Its types, a dual module's members, a hook of 1.x, or the function that 1.x calls.
const signsInEntry = [
  /@opencode(-ai)?\/plugin/,
  /^(?=.*\bid\b)(?=.*(export default|module\.exports =)\s*\{).*\b(setup|server)\b/s,
  /["'](chat\.(message|params|headers)|tool\.execute\.\w+|shell\.env|experimental\.(chat|session)\.[\w.]+)["']/,
  /export (default async|(const|async function) \w*Plugin\b)/,
];

/** Whether a folder has files that OpenCode reads. */
export function hasOpenCodeFiles(folder: string): boolean {
  const has = (path: string) => existsSync(join(folder, path));
  // Beside a package.json, a config may be no more than the one that the plugin's author tries it with.
  return marks.some(has) || (CONFIG_NAMES.some(has) && !has("package.json"));
}

/** Whether a folder extends OpenCode with files, and is no plugin. */
export const isRepository = (folder: string): boolean => hasOpenCodeFiles(folder) && !isPlugin(folder);

// Any Node project has a package.json, so it takes a sign of OpenCode there or in the package's entry.
function isPlugin(folder: string): boolean {
  const manifest = parse(readText(join(folder, "package.json")));
  if (!manifest) return false;
  const { name, keywords, engines, main, exports, dependencies, peerDependencies, devDependencies } = manifest;
  if (engines?.opencode) return true;
  const declared = JSON.stringify([main, exports]).match(/[^"]+\.[cm]?[jt]sx?(?=")/g) ?? [];
  const implied = ["index", "server", "src/index"].flatMap((stem) => [`${stem}.js`, `${stem}.ts`]);
  const entries = [...declared, ...implied.filter((entry) => existsSync(join(folder, entry)))];
  const needs = Object.keys({ ...dependencies, ...peerDependencies, ...devDependencies });
  const isNamed =
    /opencode/i.test(JSON.stringify([name, keywords])) || needs.some((each) => /^@opencode.*\/plugin$/.test(each));
  return entries.some((entry) => isNamed || signsInEntry.some((sign) => sign.test(readText(join(folder, entry)))));
}

const readText = (path: string) => (existsSync(path) && statSync(path).isFile() ? readFileSync(path, "utf8") : "");
