import { hash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import type { Input } from "../../driver/journal.js";
import { packageRoot } from "../../package.js";

/** These decide what a case's imports resolve to. */
const PROJECT_FILES = [
  "package.json",
  "tsconfig.json",
  "package-lock.json",
  "pnpm-lock.yaml",
  "yarn.lock",
  "bun.lock",
  "node_modules/.package-lock.json",
];

export const digestOf = (value: unknown): string =>
  hash("sha256", Buffer.isBuffer(value) ? value : JSON.stringify(value));

/** The code of this installation, which a version number does not pin down. */
export const harnessDigest = (): string =>
  digestOf(
    filesAt(join(packageRoot, "dist")).flatMap((file) => (file.endsWith(".js") ? digestOf(readFileSync(file)) : [])),
  );

export const projectInputs = (root: string): Input[] =>
  PROJECT_FILES.map((name): Input => `content:${join(root, name)}`);

/** An input's state now, and when it last changed. */
export function measure(input: Input): { digest: string; changedMs: number } {
  const [depth, name] = [input.slice(0, input.indexOf(":")), input.slice(input.indexOf(":") + 1)];
  if (depth === "variable")
    return {
      digest: digestOf(name === "*" ? Object.entries(process.env).sort() : (process.env[name] ?? null)),
      changedMs: 0,
    };
  try {
    const stats = statSync(name);
    const changedMs = stats.ctimeMs;
    if (depth === "presence") return { digest: digestOf([stats.mode, stats.isFile() && stats.size]), changedMs: 0 };
    if (!stats.isDirectory())
      return { digest: digestOf([stats.mode, stats.isFile() && digestOf(readFileSync(name))]), changedMs };
    if (depth === "content") return { digest: digestOf(readdirSync(name)), changedMs };
    const files = filesAt(name).map((file) => ({ file, ...measure(`content:${file}`) }));
    const digest = digestOf(files.map(({ file, digest }) => [file, digest]));
    return { digest, changedMs: files.reduce((latest, file) => Math.max(latest, file.changedMs), changedMs) };
  } catch (error) {
    return { digest: String((error as NodeJS.ErrnoException).code), changedMs: 0 };
  }
}

export function filesAt(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.isFile() ? [path] : [];
  return globSync("**", { cwd: path, dot: true, absolute: true, ignore: ["**/.git/**"] }).sort();
}
