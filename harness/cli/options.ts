import { InvalidArgumentError } from "commander";

/** Parsers for option values that several commands take. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const wholeNumber =
  (least: number) =>
  (value: string): number => {
    if (/^\d+$/.test(value) && Number(value) >= least) return Number(value);
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
  };

export function jsonObject(value: string): Record<string, never> {
  try {
    const parsed = JSON.parse(value);
    if (parsed?.constructor === Object) return parsed;
  } catch {}
  throw new InvalidArgumentError(`Give a JSON object, such as '{"verbose":true}'.`);
}
