import { existsSync } from "node:fs";
import { call, expect, type Project, say, test } from "opencode-assay";

const proves = ["HOST-11"];
const path = "fixtures/probes/tickets";
const plugins = [path];
const url = "https://api.tickets.test/tickets/T-1";

async function readTicket(project: Project, client = "fetch"): Promise<string> {
  const turn = await (await project.session()).prompt("find it", [call("ticket", { id: "T-1", client }), say("done")]);
  return turn.calls[0].output;
}

test("a plugin's HTTPS request reaches its service", { proves }, async ({ open }) => {
  const project = await open({ plugins, services: { "api.tickets.test": () => new Response("café 雪 🦀") } });

  expect(await readTicket(project)).toBe("café 雪 🦀");
  expect(project.traffic).toMatchObject([
    { method: "GET", url, headers: { authorization: "Bearer made-up-ticket-key" }, body: "", status: 200 },
  ]);
});

test("a service's refusal reaches the plugin, and is not retried", { proves }, async ({ open }) => {
  const services = { "api.tickets.test": () => Response.json({ error: "bad key" }, { status: 401 }) };
  const project = await open({ plugins, services });

  expect(await readTicket(project)).toBe("The key was refused.");
  expect(project.traffic).toMatchObject([{ url, status: 401 }]);
});

test("a silent service runs into the plugin's own time-out", { proves }, async ({ open }) => {
  const services = { "api.tickets.test": () => new Promise<never>(() => {}) };
  const project = await open({ plugins: [{ path, options: { patience: 1500 } }], services });

  expect(await readTicket(project)).toBe("The service is silent.");
  expect(project.traffic).toMatchObject([{ url, status: 0 }]);
});

test("without a service a request fails, and is listed", { proves }, async ({ open }) => {
  const project = await open({ plugins });

  expect(await readTicket(project)).toBe("The service is away.");
  expect(project.traffic).toMatchObject([{ url, status: 0 }]);
});

test("clients other than fetch reach the service", { proves }, async ({ open }) => {
  const project = await open({ plugins, services: { "*": () => new Response("open") } });
  // The last two ignore the proxy.
  const clients = [
    "https",
    ...(existsSync("/usr/bin/curl") ? ["curl"] : []),
    ...(project.seesAllTraffic ? ["agent", "socket"] : []),
  ];

  for (const client of clients) expect(await readTicket(project, client)).toBe(client === "socket" ? "closed" : "open");
  expect(project.traffic).toMatchObject(clients.map(() => ({ url, status: 200 })));
});
