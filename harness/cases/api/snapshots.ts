// What assay adds to vitest's snapshot matchers.
import { chai } from "vitest";
import { isAssayFile } from "./callers.js";

export const isSnapshotMatcher = (matcher: string | undefined): boolean => /Snapshot$/.test(matcher ?? "");

/** vitest writes an inline snapshot where the stack says, a fixed number of frames up. This skips assay's own. */
export function pointAtCaller(assertion: object): void {
  const error = new Error("snapshot");
  const frames = (error.stack ?? "").split("\n").slice(1);
  const outside = frames.filter((frame) => !isAssayFile(decodeURI(/(?:file:\/\/)?(\/.*)/.exec(frame)?.[1] ?? "")));
  error.stack = ["Error: snapshot", "    at __INLINE_SNAPSHOT_OFFSET_1__ (/assay:1:1)", ...outside].join("\n");
  chai.util.flag(assertion, "error", error);
}

/** vitest reports a snapshot that was never written as one that does not match. */
export function explainSnapshotError(error: unknown): void {
  if (!(error instanceof Error) || !/^Snapshot .*mismatched/s.test(error.message)) return;
  const isMissing = Reflect.get(error, "expected") === undefined;
  error.message = isMissing
    ? `${error.message.replace(/ mismatched$/, "")} does not exist yet. Write it with \`assay run -u\`.`
    : `${error.message}. If the change is right, update it with \`assay run -u\`.`;
}
