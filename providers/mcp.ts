import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  CallToolResultSchema,
  ListToolsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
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
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    response.once("close", () => transport.close());
    await serverOf(name, tools).connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
  return {
    urls: Object.fromEntries(Object.keys(servers).map((name) => [name, origin + base + name])),
    close: () => http.close().closeAllConnections(),
  };
}

function serverOf(name: string, given: McpTools): Server {
  const tools = Object.entries(given).map(([name, tool]) => ({
    name,
    ...(typeof tool === "function" ? { run: tool } : tool),
  }));
  const server = new Server({ name, version: "1.0.0" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map(({ name, description = name, schema }) => ({
      name,
      description,
      inputSchema: { type: "object", ...(schema ?? { properties: {}, additionalProperties: true }) },
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
    const tool = tools.find((each) => each.name === params.name);
    if (!tool) throw new Error(`The MCP server ${name} has no tool ${params.name}.`);
    return resultOf(tool.run, params.arguments ?? {});
  });
  return server;
}

async function resultOf(run: McpFunction, input: Record<string, unknown>): Promise<CallToolResult> {
  try {
    const value = await run(input);
    if (value && typeof value === "object" && "content" in value && CallToolResultSchema.safeParse(value).success) {
      return value as CallToolResult;
    }
    return { content: [{ type: "text", text: typeof value === "string" ? value : (JSON.stringify(value) ?? "") }] };
  } catch (error) {
    return { isError: true, content: [{ type: "text", text: error instanceof Error ? error.message : String(error) }] };
  }
}
