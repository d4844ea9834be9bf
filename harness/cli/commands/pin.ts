import { loadLock, newestOfEachLine, readPins } from "../../provision/binaries/lock.js";
import type { Pinned } from "../../provision/binaries/pin.js";
import { repeated } from "../options.js";
import { createProgress } from "../progress.js";
import type { Register } from "../register.js";

export const register: Register = (program) => {
  program
    .command("pin")
    .description("Add releases of OpenCode and bd to assay.lock.json. Each gets its digests for every platform.")
    .option("--host <version>", "an OpenCode release, or latest, latest-1 or latest-2 (repeats)", repeated)
    .option("--bd <version>", "a bd release (repeats)", repeated)
    .option("--json", "print one JSON document")
    .addHelpText("after", "\nExample:\n  assay pin --host latest --bd 1.3.1")
    .action(async (options: { host?: string[]; bd?: string[]; json?: boolean }) => {
      const { pin } = await import("../../provision/binaries/pin.js");
      const root = process.cwd();
      const named = options.host || options.bd;
      const wanted = named ? { hosts: options.host ?? [], bd: options.bd ?? [] } : await implied(root);
      const pinned = await pin(root, wanted, createProgress());
      const lines = [...pinned.map(describe), "Wrote assay.lock.json."];
      process.stdout.write(
        `${options.json ? JSON.stringify({ lock: "assay.lock.json", pinned }) : lines.join("\n")}\n`,
      );
    });
};

async function implied(root: string): Promise<{ hosts: string[]; bd: string[] }> {
  const own = await readPins(root);
  const hosts = Object.keys(own.opencode);
  return { hosts: hosts.length > 0 ? hosts : newestOfEachLine(await loadLock(root)), bd: Object.keys(own.bd) };
}

function describe({ name, version, platforms, missing, signed, module }: Pinned): string {
  const facts = [`${platforms.length} platform${platforms.length === 1 ? "" : "s"}`];
  if (module) facts.push("the Go module");
  if (name === "opencode") {
    facts.push(
      signed.length > 0 ? `${signed.length} signatures verified` : "the registry offers no signature to check",
    );
  }
  const gap = missing.length > 0 ? `\n  not served by this registry, so not pinned: ${missing.join(", ")}` : "";
  return `${name} ${version}: ${facts.join(", ")}${gap}`;
}
