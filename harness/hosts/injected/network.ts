// A proxy sees neither which call made a request, nor a request to a port of this machine.
import { Socket } from "node:net";
import { LOOPBACK, REDIRECT_VARIABLE } from "../tracing/variables.js";
import { currentCall, observe } from "./call.js";
import { isFunction, isObject, isText } from "./values.js";
import { beginWork, trackWork } from "./work.js";

const redirects: Record<string, number> = JSON.parse(process.env[REDIRECT_VARIABLE] ?? "{}");

/** Where the host itself listens, which is no service. */
export const hostAddresses = new Set<string>();

export function watchNetwork(): void {
  watchFetch();
  watchSockets();
}

function watchFetch(): void {
  globalThis.fetch = new Proxy(globalThis.fetch, {
    apply(fetch, self, args) {
      const address = args[0]?.url ?? args[0];
      const url = URL.canParse(address) ? new URL(address) : undefined;
      const port =
        url?.hostname && noteConnection(url.hostname, url.port || (url.protocol === "https:" ? "443" : "80"));
      const given = port ? [`http://127.0.0.1:${port}`, { signal: args[1]?.signal ?? args[0].signal }] : args;
      const response = Promise.resolve(Reflect.apply(fetch, self, given));
      const call = currentCall.getStore();
      return call ? trackWork(call, "connection", response) : response;
    },
  });
  for (const name of ["text", "json", "bytes", "arrayBuffer", "blob"]) {
    observe(Response.prototype, name, (call, _, read) => trackWork(call, "connection", read()));
  }
}

function watchSockets(): void {
  Socket.prototype.connect = new Proxy(Socket.prototype.connect, {
    apply(connect, socket, args) {
      // `net.connect()` passes its arguments on as one array.
      const [first, ...rest] = Array.isArray(args[0]) ? args[0] : args;
      const options = isObject(first) ? first : { port: first, host: rest.find(isText) };
      const port = Number(options.port) > 0 && noteConnection(options.host ?? "localhost", String(options.port));
      const redirected = [{ ...options, host: "127.0.0.1", port }, ...rest.filter(isFunction)];
      const result = Reflect.apply(connect, socket, port ? redirected : args);
      const call = currentCall.getStore();
      if (call) socket.once("close", beginWork(call, "connection"));
      return result;
    },
  });
}

/** Gives the port to which the connection is led, if any. */
function noteConnection(host: string, port: string): number | undefined {
  const target = `${host}:${port}`;
  if (!hostAddresses.has(target)) currentCall.getStore()?.did({ kind: "connected", target });
  return LOOPBACK.test(host) ? redirects[port] : undefined;
}
