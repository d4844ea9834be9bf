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

export function shard(value: string): string {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(value)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return `${index}/${count}`;
  throw new InvalidArgumentError("Give i/n with i from 1 to n, such as 1/4.");
}
