import { Network } from "../../providers/index.js";
import type { Sandbox } from "../sandbox/sandbox.js";

/** Starts a network for a sandbox, and adds the variables that lead to it. Those that `env` already has stay. */
export async function connectSandbox(sandbox: Sandbox, env: Record<string, string>): Promise<Network> {
  const network = await Network.start({ direct: sandbox.canSetNameServer });
  if (network.nameServer) sandbox.setNameServer(network.nameServer);
  const certificate = sandbox.provide("authority.pem", network.authority.certificate);
  // Programs differ in which spelling of a proxy variable they prefer, so one that is given stands for both.
  const given = Object.keys(env).map((name) => name.toUpperCase());
  for (const [name, value] of Object.entries(network.variables(certificate))) {
    if (!given.includes(name.toUpperCase())) env[name] = value;
  }
  return network;
}
