export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** For data that ought to be a text, and may be anything. */
export const asText = (value: unknown): string => (typeof value === "string" ? value : "");
