import { execa } from "execa";

export interface NpmResult {
  failed: boolean;
  /** npm's own error code, such as `E404`. */
  code: string | undefined;
  /** The last lines that npm and the scripts it ran printed. */
  output: string;
}

// Under `npm run --silent` or `npm publish --dry-run`, those settings reach a nested npm through the environment.
const settings = ["--loglevel=error", "--dry-run=false", "--json=false", "--global=false", "--no-update-notifier"];

/** Runs the user's own npm, so that its registries, tokens and proxies apply. */
export async function npm(args: string[], cwd: string): Promise<NpmResult> {
  const result = await execa("npm", [...args, ...settings], { cwd, all: true, stdin: "ignore", reject: false });
  const lines = (result.all || result.shortMessage || "").split("\n");
  const telling = lines.filter((line) => line.trim() !== "" && !/^npm error (A complete log|path |$)/.test(line));
  return {
    failed: result.failed,
    code: /^npm (?:error|ERR!) code (\S+)/m.exec(result.stderr ?? "")?.[1] ?? result.code,
    output: telling.slice(-20).join("\n").slice(-4_000),
  };
}

/** Whether npm failed for want of a registry, rather than through a fault of the package. */
export const isNetworkFailure = ({ code = "" }: NpmResult): boolean =>
  /^(ENOTFOUND|EAI_|ECONN|ENET|EHOST|E\w*TIME|ENOTCACHED|FETCH_ERROR|E5\d\d|E40[137]|E429)|CERT/.test(code);
