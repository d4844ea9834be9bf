import { hash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import type { Reporter } from "./problems.js";

/** What git keeps of a file. */
export interface Content {
  bytes: Buffer;
  executable: boolean;
}

export const textContent = (text: string): Content => ({ bytes: Buffer.from(text), executable: false });

export const readContent = (path: string): Content => ({
  bytes: readFileSync(path),
  executable: (statSync(path).mode & 0o100) !== 0,
});

export const isBinary = ({ bytes }: Content): boolean => bytes.includes(0);

export const sha256 = (data: Buffer | string): string => hash("sha256", data);

/** A digest that survives a checkout in which git converts line endings. */
export const fingerprint = (content: Content): string =>
  isBinary(content)
    ? sha256(content.bytes)
    : sha256(Buffer.from(content.bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1"));

/** The text with its byte-order mark, if it has one. */
export function decode({ bytes }: Content, report: Reporter): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    report.error("This file is not UTF-8, the only encoding that OpenCode reads. Save it as UTF-8.");
    return undefined;
  }
}
