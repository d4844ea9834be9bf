import { readdirSync } from "node:fs";
import { usageError } from "../errors.js";
import type { Check, Warning } from "../record/check.js";
import { SAME_ON_BOTH_LINES } from "./profile/lines.js";
import { NO_BREAKING_CHANGE } from "./profile/releases.js";

/** Each file in `checks/` is a check, and each in `warnings/` a warning. */
export const CHECKS: Check[] = (await importFolder<Check>("checks")).sort((one, other) => one.order - other.order);
export const WARNINGS: Warning[] = await importFolder<Warning>("warnings");

export const CHECK_NAMES: string[] = CHECKS.map(({ name }) => name);

/** The check that a user means by `keeps quiet`, `keeps-quiet` or `Keeps Quiet`. */
export function checkNamed(text: string): string {
  const plain = (name: string) =>
    name
      .trim()
      .toLowerCase()
      .replace(/['’]/g, "")
      .replace(/[\s_-]+/g, " ");
  const names = [...CHECK_NAMES, SAME_ON_BOTH_LINES.name, NO_BREAKING_CHANGE.name];
  const found = names.find((name) => plain(name) === plain(text));
  if (found) return found;
  throw usageError(`There is no check named "${text}".`, `The checks are: ${names.join(", ")}.`);
}

export async function importFolder<Item>(name: string): Promise<Item[]> {
  const folder = new URL(`${name}/`, import.meta.url);
  const files = readdirSync(folder).filter((file) => /(?<!\.d)\.[jt]s$/.test(file));
  const modules = await Promise.all(files.sort().map((file) => import(new URL(file, folder).href)));
  return modules.map((module) => module.default);
}
