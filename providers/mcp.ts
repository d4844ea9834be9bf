import { randomBytes } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import {
  type CallToolResult,
  isCallToolResult,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { listenOnLoopback } from "./ports.js";
import type { McpFunction, McpTools } from "./types.js";

export interface McpServers {
  /** By server name. */
  urls: Record<string, string>;
  close(): void;
}

/** Serves each set of tools as an MCP server, over HTTP on loopback. */
export async function startMcpServers(servers: Record<string, McpTools>): Promise<McpServers> {
  const base = `/${randomBytes(8).toString("hex")}/`;
  const http = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const [name, tools] = Object.entries(servers).find(([each]) => request.url === base + each) ?? [];
    if (!name || !tools) return void response.writeHead(404).end();
    // These servers send nothing unasked, so they offer no event stream.
    if (request.method !== "POST") return void response.writeHead(405, { allow: "POST" }).end();
    const server = serverOf(name, tools);
    response.once("close", () => server.close());
    await answer(server, request, response).catch(() => response.destroy());
  });
  const origin = `http://127.0.0.1:${await listenOnLoopback(http)}`;
  return {
    urls: Object.fromEntries(Object.keys(servers).map((name) => [name, origin + base + name])),
    close: () => http.close().closeAllConnections(),
  };
}

async function answer(server: Server, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  const sent = { method: "POST", headers: request.headers as Record<string, string>, body: await buffer(request) };
  const reply = await transport.handleRequest(new Request("http://127.0.0.1/", sent));
  response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
}

function serverOf(name: string, given: McpTools): Server {
  const tools = Object.entries(given).map(([name, tool]) => ({
    name,
    ...(typeof tool === "function" ? { run: tool } : tool),
  }));
  const server = new Server({ name, version: "1.0.0" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({
    tools: tools.map(({ name, description = name, schema }) => ({
      name,
      description,
      inputSchema: { type: "object" as const, ...(schema ?? { properties: {}, additionalProperties: true }) },
    })),
  }));
  server.setRequestHandler("tools/call", ({ params }) => {
    const tool = tools.find((each) => each.name === params.name);
    if (!tool) throw new Error(`The MCP server ${name} has no tool ${params.name}.`);
    return resultOf(tool.run, params.arguments ?? {});
  });
  return server;
}

async function resultOf(run: McpFunction, input: Record<string, unknown>): Promise<CallToolResult> {
  try {
    const value = await run(input);
    if (isCallToolResult(value)) return value;
    return { content: [{ type: "text", text: typeof value === "string" ? value : (JSON.stringify(value) ?? "") }] };
  } catch (error) {
    return { isError: true, content: [{ type: "text", text: error instanceof Error ? error.message : String(error) }] };
  }
}
