export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Gives `undefined` for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function withoutUndefined<T extends object>(object: T): T {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as T;
}

/** Shortens from the middle, since bd names an error at the start of its output and often the cause at the end. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const tail = Math.floor((limit - 1) / 3);
  const cut = `${text.slice(0, limit - 1 - tail)}…${text.slice(text.length - tail)}`;
  return cut.replace(/\p{Surrogate}/gu, "");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
