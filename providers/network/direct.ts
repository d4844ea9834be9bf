import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { decode, encode, RECURSION_AVAILABLE, RECURSION_DESIRED } from "dns-packet";

/** A name server that resolves every name to its own address, where ports 80 and 443 are open. */
export interface DirectRoute {
  address: string;
  close(): void;
}

/** Opens the route of clients that ignore the proxy. Gives nothing where this user may not listen on those ports. */
export async function openDirectRoute(
  onConnection: (socket: Socket) => void,
  onLookup: (name: string) => void,
): Promise<DirectRoute | undefined> {
  // The hosts of a run share one loopback, so each gets an address of its own.
  const address = `127.${randomInt(1, 255)}.${randomInt(256)}.${randomInt(1, 255)}`;
  const names = createSocket("udp4", (query, client) => {
    const answer = resolve(query, address, onLookup);
    if (answer) names.send(answer, client.port, client.address);
  });
  const servers = [
    names.bind(53, address),
    ...[80, 443].map((port) => createServer(onConnection).listen(port, address)),
  ];
  const opened = await Promise.allSettled(servers.map((server) => once(server.unref(), "listening")));
  const close = (): void => {
    for (const server of servers) server.close();
  };
  if (opened.every(({ status }) => status === "fulfilled")) return { address, close };
  close();
  return undefined;
}

function resolve(query: Buffer, address: string, onLookup: (name: string) => void): Buffer | undefined {
  try {
    const { id, questions = [] } = decode(query);
    for (const { name } of questions) onLookup(name.toLowerCase());
    const answers = questions.flatMap(({ type, name }) => (type === "A" ? { type, name, data: address } : []));
    return encode({ type: "response", id, flags: RECURSION_DESIRED | RECURSION_AVAILABLE, questions, answers });
  } catch {
    return undefined;
  }
}
