import type { McpTools } from "../../providers/types.js";
import type { CaseRun } from "./case-run.js";

export interface ServedMcp {
  /** By server name. */
  urls: Record<string, string>;
  /** As the hosts name them: `<server>_<tool>`. */
  tools: string[];
}

/** Serves a project's MCP servers until its case ends. */
export async function serveMcp(caseRun: CaseRun, servers: Record<string, McpTools>): Promise<ServedMcp> {
  // The SDK is slow to import, and most cases do not need it.
  const { startMcpServers } = await import("../../providers/mcp.js");
  const { urls, close } = await startMcpServers(servers);
  caseRun.defer(async () => close());
  const tools = Object.entries(servers).flatMap(([server, own]) => Object.keys(own).map((tool) => `${server}_${tool}`));
  return { urls, tools };
}
