// A Seatbelt profile names each port that it allows, and is fixed before most of a run's servers start. So there a
// command reserves a block of ports, and its servers take theirs from it. Elsewhere any port will do.

import { randomInt } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer, type Server } from "node:net";

/** Holds the first port of the block. */
export const PORTS_VARIABLE = "ASSAY_FIRST_PORT";

/** A block has this many ports for assay's servers, and then as many for hosts. */
const HALF = 128;
// Below the ports that Linux and macOS hand out by themselves.
const [LOWEST, BLOCKS] = [20_000, 48];
// On macOS a port can be bound at one of these while another program listens at the next.
const ADDRESSES = ["127.0.0.1", "0.0.0.0", "::1", "::"];

let turn = randomInt(HALF);

/** The ports of this run, if it has a block. */
export function reservedPorts(): number[] {
  const first = Number(process.env[PORTS_VARIABLE]);
  return first ? listBlock(first) : [];
}

/** Finds a block on which nothing listens, for this process and those that it starts. Gives false if there is none. */
export async function reservePorts(): Promise<boolean> {
  const start = randomInt(BLOCKS);
  for (let tried = 0; tried < BLOCKS; tried++) {
    // The port before a block is held, to keep other commands out of it.
    const held = LOWEST + ((start + tried) % BLOCKS) * (2 * HALF + 1);
    const holder = createServer((socket) => socket.destroy()).unref();
    if ((await bind(holder, held)) && (await areFree(listBlock(held + 1)))) {
      process.env[PORTS_VARIABLE] = String(held + 1);
      return true;
    }
    holder.close();
  }
  return false;
}

/** Listens on a port of loopback that the run's sandboxes can reach, and gives it. */
export async function listenOnLoopback(server: Server): Promise<number> {
  const ports = reservedPorts();
  for (let tried = 0; tried < HALF; tried++) {
    if (await bind(server, ports[turn++ % HALF] ?? 0)) return (server.address() as AddressInfo).port;
  }
  throw new Error(`All ${HALF} ports of this run are in use. Run with fewer --workers.`);
}

/** A port for another program to listen on, which is free as long as `held` is listened on. Without a block it is 0. */
export const pairedPort = (held: number): number => (reservedPorts().includes(held) ? held + HALF : 0);

const listBlock = (first: number): number[] => Array.from({ length: 2 * HALF }, (_, index) => first + index);

async function areFree(ports: number[]): Promise<boolean> {
  for (const address of ADDRESSES) {
    for (const port of ports) {
      const server = createServer();
      // An address that this machine lacks has no listener either.
      const isFree = await bind(server, port, address).catch(() => true);
      server.close();
      if (!isFree) return false;
    }
  }
  return true;
}

async function bind(server: Server, port: number, address = "127.0.0.1"): Promise<boolean> {
  try {
    await once(server.listen(port, address), "listening");
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return false;
    throw error;
  }
}
