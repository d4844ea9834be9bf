import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import fetch from "npm-registry-fetch";
import ssri from "ssri";
import { AssayError, ExitCode } from "../errors.js";
import { MAX_UNPACKED_BYTES, megabytes, tooLarge } from "./archive.js";
import { npmSettings } from "./npm.js";
import type { Progress } from "./types.js";
import { Unreachable } from "./unreachable.js";

export interface Download {
  url: string;
  title: string;
  integrity: string;
  /** Who states that digest, as in "does not match assay.lock.json". */
  statedBy: string;
  /** The package that is asked for, whose scope may have a registry and a token of its own. */
  spec?: string;
  timeoutMs: number;
}

/** npm's settings for one uncached try. The server may stay silent for `timeoutMs`, or npm's `fetch-timeout` if shorter. */
export async function requestOptions(timeoutMs: number): Promise<fetch.Options> {
  const settings = await npmSettings();
  const timeout = Math.min(timeoutMs, settings.timeout || timeoutMs);
  return { ...settings, cache: undefined, timeout, retry: { retries: 0 } };
}

export const getText = async (url: string, timeoutMs: number): Promise<string> =>
  fetch(url, await requestOptions(timeoutMs))
    .then((response) => response.text())
    .catch(throwUnreachable);

/** Saves an archive as `file`, and throws unless it matches its digest. */
export async function download(
  { url, title, integrity, statedBy, spec, timeoutMs }: Download,
  file: string,
  progress: Progress,
) {
  const response = await fetch(url, { ...(await requestOptions(timeoutMs)), spec }).catch(throwUnreachable);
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

const throwUnreachable = (cause: NodeJS.ErrnoException) => Promise.reject(new Unreachable(cause));

const cutShort = (title: string, received: number, total: number, cause?: unknown) =>
  new AssayError(`The download of ${title} was cut short after ${received}${total ? ` of ${total}` : ""} bytes.`, {
    cause,
    exitCode: ExitCode.undecided,
    remedy: "Nothing was kept. Check the connection and try again.",
  });
