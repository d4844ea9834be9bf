// Assertions that hold whatever the plugin does, because they do not look at what their author meant.
import { inspect, isDeepStrictEqual, types } from "node:util";

const CONTAINS = /^(toContain|contains?|includes?)$/;

/** Throws if an assertion that held proves nothing. `path` is its chain, such as `["not", "toContain"]`. */
export function refuseMisuse(value: unknown, path: string[], [wanted]: unknown[]): void {
  if (types.isPromise(value) && wanted !== Promise && !types.isPromise(wanted)) {
    throw new TypeError(`${path.join(".")} looked at a promise, and not at its value. Put \`await\` before the value.`);
  }
  if (!path.includes("not") || !CONTAINS.test(path.at(-1) ?? "") || typeof value !== "object") return;
  if (typeof wanted === "string" && holdsText(value, wanted)) {
    throw new TypeError(
      `${inspect(wanted)} is there, but ${path.join(".")} compares whole items of a list and does not look inside them. ` +
        'Assert on text, such as request.text or request.system.join("\\n"), or on a list of names.',
    );
  }
  if (Array.isArray(value) && !value.includes(wanted) && value.some((item) => isDeepStrictEqual(item, wanted))) {
    throw new TypeError(
      `${inspect(wanted)} is there, but ${path.join(".")} compares objects by identity. Use not.toContainEqual.`,
    );
  }
}

// Among names or commands, that one is part of another means nothing: ["read_file"] does not contain "read".
function holdsText(value: unknown, text: string): boolean {
  if (value instanceof Buffer || (Array.isArray(value) && value.includes(text))) return value.includes(text);
  const items = value instanceof Set ? [...value] : Object.values(value ?? {});
  const isName = (item: unknown): boolean => typeof item === "string" && !item.includes("\n");
  if ((Array.isArray(value) || value instanceof Set) && items.every(isName)) return false;
  return [...textsIn(items, new Set())].some((each) => each.includes(text));
}

function* textsIn(value: unknown, seen: Set<unknown>): Generator<string> {
  if (typeof value === "string") yield value;
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value) || seen.has(value)) return;
  seen.add(value);
  for (const inner of Object.values(value)) yield* textsIn(inner, seen);
}
