// biome-ignore lint/suspicious/noExplicitAny: a plugin's values have whatever shape it gives them
export type Any = any;
export type Fn = (...args: Any[]) => Any;

/** Unset under Node. */
export const bun: Any = (globalThis as Any).Bun;

export const isText = (value: unknown): value is string => typeof value === "string";
export const isFunction = (value: unknown): value is Fn => typeof value === "function";
export const isObject = (value: unknown): value is Record<string, Any> => typeof value === "object" && value !== null;
export const isEffect = (value: unknown): boolean =>
  isObject(value) && isFunction(value.pipe) && Symbol.iterator in value;

export function toJson(value: unknown): string | undefined {
  try {
    return JSON.stringify(value);
  } catch {
    return undefined;
  }
}
