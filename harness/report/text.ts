import { stripVTControlCharacters } from "node:util";

// Controls but for tab and line feed, lone surrogates, what XML forbids, and the marks that reorder what is shown.
const UNPRINTABLE = /[^\P{Cc}\t\n]|\p{Cs}|[\uFFFE\uFFFF\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu;

/** Text without colour codes, and with a visible marker for each character that would act instead of show. */
export const visible = (text: string): string =>
  stripVTControlCharacters(text.replaceAll("\r\n", "\n")).replace(UNPRINTABLE, marker);

/** One line that is safe on a terminal and in a CI log, where `##[` starts a command wherever it stands. */
export const oneLine = (text: string): string =>
  visible(text)
    .replace(/[\t\n]/g, marker)
    .replaceAll("##[", "##\\[");

export const linesOf = (text: string): string[] =>
  visible(text).trimEnd().replaceAll("\t", "  ").split("\n").map(oneLine);

export const clip = (text: string, length: number): string =>
  text.length <= length ? text : `${text.slice(0, length - 1).replace(/\p{Cs}$/u, "")}…`;

export const seconds = (ms: number): string => `${(ms / 1000).toFixed(ms < 10_000 ? 2 : 1)} s`;

function marker(character: string): string {
  const code = character.charCodeAt(0);
  return code < 0x20 ? String.fromCharCode(0x2400 + code) : `\\u${code.toString(16).padStart(4, "0")}`;
}
