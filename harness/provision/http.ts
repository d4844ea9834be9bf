import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import fetch from "npm-registry-fetch";
import ssri from "ssri";
import { AssayError, ExitCode } from "../errors.js";
import { MAX_UNPACKED_BYTES, megabytes, tooLarge } from "./archive.js";
import { npmSettings } from "./npm.js";
import type { Progress } from "./types.js";
import { Unreachable } from "./unreachable.js";

export interface Request {
  /** The package that is asked for, whose scope may have a registry and a token of its own. */
  spec?: string;
  headers?: Record<string, string>;
  /** How long the server may stay silent, unless npm's `fetch-timeout` is shorter. */
  patienceMs: number;
}

export interface Download extends Request {
  url: string;
  title: string;
  integrity: string;
  /** Who states that digest, as in "does not match assay.lock.json". */
  statedBy: string;
}

/** Gets a URL, or a path of the registry, with npm's settings for registries, tokens, proxies and certificates. */
export async function get(url: string, { patienceMs, ...request }: Request): ReturnType<typeof fetch> {
  const settings = await npmSettings();
  const timeout = Math.min(patienceMs, settings.timeout || patienceMs);
  return fetch(url, { ...settings, ...request, cache: undefined, timeout, retry: { retries: 0 } }).catch((cause) => {
    throw new Unreachable(cause);
  });
}

export async function getText(url: string, request: Request): Promise<string> {
  return (await get(url, request)).text().catch((cause) => {
    throw new Unreachable(cause);
  });
}

/** Saves an archive as `file`, and throws unless it matches its digest. */
export async function download(
  { url, title, integrity, statedBy, ...request }: Download,
  file: string,
  progress: Progress,
) {
  const response = await get(url, request);
  const total = Number(response.headers.get("content-length"));
  const hash = ssri.create({ algorithms: [ssri.parse(integrity).pickAlgorithm()] });
  const step = progress.step(`Downloading ${title}${total ? ` (${megabytes(total)})` : ""}`);
  let received = 0;
  async function* measured() {
    try {
      for await (const chunk of response.body) {
        received += chunk.length;
        if (Math.max(received, total) > MAX_UNPACKED_BYTES) throw tooLarge(title);
        hash.update(chunk);
        step.update(total ? `${Math.floor((100 * received) / total)}%` : megabytes(received));
        yield chunk;
      }
    } catch (cause) {
      throw cause instanceof AssayError ? cause : cutShort(title, received, total, cause);
    }
  }
  await pipeline(measured, createWriteStream(file)).finally(() => step.done());
  if (received < total) throw cutShort(title, received, total);
  const observed = String(hash.digest());
  if (ssri.parse(integrity).match(observed)) return;
  throw new AssayError(`The download of ${title} does not match its digest in ${statedBy}.`, {
    exitCode: ExitCode.digestMismatch,
    facts: { expected: integrity, observed },
    remedy: "Nothing was kept or run. Try again; if it still differs, ask whoever runs the server before you pin anew.",
  });
}

const cutShort = (title: string, received: number, total: number, cause?: unknown) =>
  new AssayError(`The download of ${title} was cut short after ${received}${total ? ` of ${total}` : ""} bytes.`, {
    cause,
    exitCode: ExitCode.undecided,
    remedy: "Nothing was kept. Check the connection and try again.",
  });
