import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { AssayError, ExitCode, usageError } from "../errors.js";

/** Keeps a signature made for a commit or a login from counting as a review. */
const NAMESPACE = "assay-review";

export interface Signed {
  message: string;
  signature: string;
}

/** Signs with `ssh-keygen`, which may ask for a passphrase or turn to an agent or a hardware key. */
export function sign(message: string, key: string): Signed {
  return withFiles({ message }, (folder) => {
    const { status, stderr } = keygen(folder, ["sign", "-f", resolve(key), "message"]);
    if (status === 0) return { message, signature: readFileSync(join(folder, "message.sig"), "utf8") };
    throw usageError(
      `ssh-keygen could not sign with ${key}: ${stderr.replace(/\s+/g, " ").trim()}`,
      "Name your private SSH key, such as ~/.ssh/id_ed25519, or the public key of one that ssh-agent holds.",
    );
  });
}

/** The type and fingerprint of the key that made a signature, if the signature is good. */
export function signerOf({ message, signature }: Signed): string | undefined {
  const { status, stdout } = withFiles({ signature }, (folder) =>
    keygen(folder, ["check-novalidate", "-s", "signature"], message),
  );
  return status === 0 ? / with (\S+) key (\S+)/.exec(stdout)?.slice(1).join(" ") : undefined;
}

/** The name under which a list of reviewers has the signer. Under a certificate authority, the certificate gives it. */
export function listedAs({ message, signature }: Signed, reviewers: string[]): string | undefined {
  for (const { name, key } of parseReviewers(reviewers)) {
    const isAuthority = /^(\S+,)?cert-authority[,\s]/i.test(key);
    const signer = withFiles({ signature, allowed: `${isAuthority ? name : "reviewer"} ${key}\n` }, (folder) => {
      const run = (...args: string[]) => keygen(folder, [...args, "-f", "allowed", "-s", "signature"], message);
      const principals = isAuthority ? (run("find-principals").stdout.match(/.+/g) ?? []) : ["reviewer"];
      return principals.find((principal) => run("verify", "-I", principal).status === 0);
    });
    if (signer) return isAuthority ? signer : name;
  }
  return undefined;
}

/** Reads lines of an allowed-signers file. The line of a `.pub` file, which has its name last, will do too. */
export function parseReviewers(lines: string[]): { name: string; key: string }[] {
  return lines
    .flatMap((line) => line.split("\n"))
    .map((line) => line.trim())
    .flatMap((line, index) => {
      if (line === "" || line.startsWith("#")) return [];
      const [, name, options = "", key, comment] = REVIEWER.exec(line) ?? [];
      if (key) return [{ name: name ?? (comment || "a listed reviewer"), key: options + key }];
      throw usageError(
        `Line ${index + 1} of the list of reviewers has no SSH public key.`,
        "Write one reviewer a line, in UTF-8: reviewer@example.com ssh-ed25519 AAAA…",
      );
    });
}

const REVIEWER = /^(?:("[^"]*"|\S+)\s+(\S+\s+)??)??((?:ssh|ecdsa|sk)-\S+\s+AAAA[\w+/=]+)(?:\s+(.*))?$/;

function keygen(cwd: string, args: string[], input?: string) {
  const stdio = [input === undefined ? "inherit" : "pipe", "pipe", "pipe"] as const;
  const result = spawnSync("ssh-keygen", ["-n", NAMESPACE, "-Y", ...args], {
    cwd,
    input,
    encoding: "utf8",
    stdio: [...stdio],
  });
  if ((result.error as NodeJS.ErrnoException | undefined)?.code !== "ENOENT") return result;
  throw new AssayError("Reviews are signed and checked with ssh-keygen, which is not on PATH.", {
    exitCode: ExitCode.undecided,
    remedy: "Install OpenSSH 8.2 or newer; on Debian and Ubuntu, the package openssh-client.",
  });
}

function withFiles<Value>(files: Record<string, string>, use: (folder: string) => Value): Value {
  const folder = mkdtempSync(join(tmpdir(), "assay-review-"));
  try {
    for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
    return use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
