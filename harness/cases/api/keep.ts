import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import type { CaseRun } from "../../driver/case-run.js";
import { type Kept, keepSocket } from "../../driver/context.js";
import { leasesOf } from "../../driver/lease.js";

/** Leaves a failed case's sandboxes as they are, until the user lets go of them. */
export async function keepAlive(caseRun: CaseRun, name: string): Promise<void> {
  const hosts = leasesOf(caseRun).map(({ host, projects }) => {
    const socket = join(host.sandbox.root, "attach.sock");
    const port = host.isAlive ? Number(new URL(host.connection.url).port) : 0;
    createServer((outside) => pipeline(outside, connect(port, "127.0.0.1"), outside, () => {}))
      .listen(socket)
      .unref();
    return { socket, password: host.password, executable: host.binary.path, home: host.sandbox.home, projects };
  });
  const kept: Kept = { case: name, hosts };
  const user = connect(keepSocket(caseRun.context.sandboxing.root)).resume();
  user.write(`${JSON.stringify(kept)}\n`);
  await once(user, "close");
}
