import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Fixtures } from "opencode-assay";
import { startStandIn } from "./stand-in.js";

type Needs = Pick<Fixtures, "box" | "subject" | "simulated">;

/**
 * Runs `scenario` on the packed plugin under plain Node, in a sandbox. `replies` holds, for each subcommand, the shell
 * code that answers in place of bd. The scenario is sent as source, so it can use nothing but its arguments.
 */
export async function runScenario(needs: Needs, replies: Record<string, string>, scenario: (rig) => Promise<unknown>) {
  needs.simulated("stand-ins for the host and for bd");
  const box = needs.box();
  const log = join(box.home, "calls");
  const answers = {
    version: "echo bd version 1.3.1",
    context: `echo '{"beads_dir": ".beads", "dolt_mode": "server"}'`,
    prime: "echo primed",
    ...replies,
  };
  const cases = Object.entries(answers).map(([name, code]) => `${name}) ${code}\n;;`);
  writeFileSync(log, "");
  mkdirSync(join(box.home, ".beads"));
  writeFileSync(join(box.home, ".beads/metadata.json"), "{}");
  writeFileSync(join(box.bin, "bd"), `#!/bin/sh\necho "$1" >>'${log}'\ncase $1 in\n${cases.join("\n")}\nesac`, {
    mode: 0o755,
  });
  const program = `
    import { readFileSync } from "node:fs";
    import plugin from "${pathToFileURL(needs.subject.directory)}/index.js";
    const start = (settings) => (${startStandIn})(plugin, { directory: process.env.HOME, ...settings });
    const until = async (test) => { while (!test()) await new Promise((resolve) => setTimeout(resolve, 10)); };
    const ran = (name) => readFileSync(${JSON.stringify(log)}, "utf8").split("\\n").includes(name);
    console.log(JSON.stringify(await (${scenario})({ plugin, start, until, ran })));`;

  const { exit, stdout, stderr } = await box.run(["node", "--input-type=module", "--eval", program]);
  if (exit !== 0) throw new Error(`The scenario ended with ${exit}: ${stderr}`);
  const lines = (text: string) => text.split("\n").filter(Boolean);
  return { seen: JSON.parse(stdout), logged: lines(stderr), calls: lines(readFileSync(log, "utf8")) };
}
