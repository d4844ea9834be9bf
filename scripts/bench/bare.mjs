// What people write by hand: a host, a small model server and bare HTTP calls, with no sandbox and no evidence.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { execa } from "execa";
import { writeFiles } from "../../dist/harness/sandbox/tree.js";

export const COMMAND = "echo E$((40 + 2))";

const lines = {
  1: {
    args: ["serve", "--port", "0"],
    shell: "bash",
    config: (settings) => ({
      $schema: "https://opencode.ai/config.json",
      model: "fake/m",
      enabled_providers: ["fake"],
      ...{ snapshot: false, share: "disabled", autoupdate: false, lsp: false, formatter: false },
      provider: { fake: { npm: "@ai-sdk/openai-compatible", options: settings, models: { m: {} } } },
    }),
    async turn(call, directory) {
      const query = `?directory=${encodeURIComponent(directory)}`;
      const { id } = JSON.parse(await call(`/session${query}`, { title: "t" }));
      await call(`/session/${id}/message${query}`, { parts: [{ type: "text", text: "go" }] });
      return call(`/session/${id}/message${query}`);
    },
  },
  2: {
    args: ["serve", "--port", "0", "--stdio"],
    shell: "shell",
    config: (settings) => ({
      model: "fake/m",
      snapshots: false,
      plugins: ["-opencode.provider.ollama", "-opencode.provider.lmstudio", "-opencode.provider.vllm"],
      providers: { fake: { package: "@opencode/ai/providers/openai-compatible", settings, models: { m: {} } } },
    }),
    async turn(call, directory) {
      const { id } = JSON.parse(await call("/api/session", { title: "t", location: { directory } })).data;
      await call(`/api/session/${id}/prompt`, { text: "go" });
      await call(`/api/experimental/session/${id}/wait`, {});
      return call(`/api/session/${id}/message`);
    },
  },
};

/** Starts a host. `runCase` takes one turn with one shell call, in a new git project. */
export async function startBare({ path, version }, variables = {}) {
  const line = lines[Number.parseInt(version, 10)];
  const root = mkdtempSync(join(tmpdir(), "assay-bench-"));
  const model = await startModel(line.shell);
  writeFiles(root, {
    "models.json": "{}",
    "tmp/.keep": "",
    "home/.config/opencode/opencode.json": JSON.stringify(
      line.config({ baseURL: `http://127.0.0.1:${model.address().port}/v1`, apiKey: "x" }),
    ),
    "home/.config/opencode/node_modules/.keep": "",
    "home/.config/opencode/package-lock.json": '{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}',
  });
  const env = { ...environment(root), ...variables };
  const host = spawn(path, line.args, { cwd: root, env, stdio: ["pipe", "pipe", "ignore"] });
  let url;
  for await (const text of createInterface(host.stdout)) {
    url = /http:\/\/[\d.:]+/.exec(text)?.[0];
    if (url) break;
  }
  const headers = { authorization: `Basic ${btoa("opencode:x")}`, "content-type": "application/json" };
  const call = async (route, body) =>
    (await fetch(url + route, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) })).text();
  return {
    async runCase() {
      const directory = join(root, randomUUID());
      mkdirSync(directory);
      const git = execa({ cwd: directory });
      await git`git init --quiet`;
      await git`git -c user.name=a -c user.email=a@example.invalid commit --quiet --allow-empty -m ${directory}`;
      const transcript = await line.turn(call, directory);
      if (!transcript.includes("E42")) throw new Error(`The command did not run: ${transcript}`);
    },
    async end() {
      host.kill("SIGKILL");
      await once(host, "exit");
      model.close().closeAllConnections();
      rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

function environment(root) {
  const off = ["MODELS_FETCH", "AUTOUPDATE", "FREE_MODELS", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"];
  return {
    ...Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
    HOME: join(root, "home"),
    TMPDIR: join(root, "tmp"),
    PATH: "/usr/bin:/bin",
    OPENCODE_SERVER_PASSWORD: "x",
    OPENCODE_MODELS_PATH: join(root, "models.json"),
    npm_config_offline: "true",
  };
}

async function startModel(shell) {
  const call = {
    index: 0,
    id: "c1",
    type: "function",
    function: { name: shell, arguments: JSON.stringify({ command: COMMAND }) },
  };
  const server = createServer(async (request, response) => {
    const ran = (await json(request)).messages.at(-1).role === "tool";
    const choices = [
      { index: 0, delta: ran ? { content: "done" } : { tool_calls: [call] } },
      { index: 0, delta: {}, finish_reason: ran ? "stop" : "tool_calls" },
    ];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(
      `${choices.map((choice) => `data: ${JSON.stringify({ id: "c", choices: [choice] })}\n\n`).join("")}data: [DONE]\n\n`,
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}
