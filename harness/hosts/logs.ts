import type { Stream } from "../sandbox/output.js";
import { WATCH_GLOBALS } from "./globals.js";
import type { LogEntry } from "./types.js";

export const LOG_TAGGER_FILE = "assay-log-tagger.mjs";

/**
 * 1.x drops the `service` of `client.app.log`, so a plugin's line looks like one of the host's own. This plugin is
 * listed first, and has the client, which all plugins of a project share, add the service as a field. It also
 * starts the watch on globals.
 */
export const LOG_TAGGER: string = `${WATCH_GLOBALS}export default {
  id: "assay-log-tagger",
  async server({ client: { app } }) {
    const log = app.log;
    app.log = function (options) {
      const body = options?.body && { ...options.body, extra: { ...options.body.extra, assay_from: options.body.service } };
      return log.call(this, body ? { ...options, body } : options);
    };
    return {};
  },
};
`;

const HOST_LINE = /^timestamp=\S+ level=(\w+) /;

/** What plugins logged, among all that a host printed to one stream. */
export function logsIn(stream: Stream, printed: string): LogEntry[] {
  return printed.split(/\r?\n/).flatMap((line) => {
    const level = HOST_LINE.exec(line)?.[1]?.toLowerCase();
    if (!level) return line.trim() ? [{ level: stream === "stdout" ? "info" : "error", message: line }] : [];
    const service = fieldOf(line, "assay_from");
    return service === undefined || service === "assay" ? [] : [{ level, message: fieldOf(line, "message") ?? "" }];
  });
}

/** A value in a line of the host's log. */
export function fieldOf(line: string, name: string): string | undefined {
  const fields = [...line.matchAll(/([^\s=]+)=("(?:[^"\\]|\\.)*"|\S*)/g)];
  const value = fields.find(([, key]) => key === name)?.[2];
  return value?.startsWith('"') ? JSON.parse(value) : value;
}

/** Standard output without the entry that 2.x itself prints there when it starts a local MCP server. */
export const withoutHostsOutput = (stdout: string): string =>
  stdout.replace(/^\[[\d:.]+\] INFO \(#\d+\): spawning process \{\n(?:[ \t].*\n)*\}\n?/gm, "");
