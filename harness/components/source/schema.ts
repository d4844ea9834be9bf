import type { z } from "zod";
import { quote, type Reporter } from "../problems.js";

/** Checks a value against a schema, and reports each fault at its own line. `at` is the value's path in its file. */
export function validate<T>(
  schema: z.ZodType<T>,
  value: unknown,
  place: { at?: PropertyKey[]; lineOf(...path: PropertyKey[]): number; report: Reporter; remedy?: string },
): T | undefined {
  const { data, error } = schema.safeParse(value, { reportInput: true });
  for (const issue of error?.issues ?? []) {
    const path = [...(place.at ?? []), ...issue.path];
    const say = (where: PropertyKey[], text: string) => {
      const name = where.length > 0 ? `\`${where.join(".")}\`` : "The file";
      place.report.error(`${name} ${text}${place.remedy ? ` ${place.remedy}` : ""}`, place.lineOf(...where));
    };
    if (issue.code === "unrecognized_keys") {
      for (const key of issue.keys) say([...path, key], "is not a known key. Correct its spelling, or remove it.");
    } else if (issue.input === undefined) say(path, "is missing, and is required.");
    else say(path, `cannot be ${quote(issue.input).slice(0, 80)}: ${issue.message.replace(/^Invalid \w+: /, "")}.`);
  }
  return data;
}
