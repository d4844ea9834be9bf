// For what no real host can be made to do. These functions are sent to a sandbox as source, so they import nothing.

/** Sets the plugin up against the least that looks like OpenCode 2.x. */
export async function startStandIn(plugin, { directory = "/project", app = { version: "2.2.5" }, ...faults } = {}) {
  const host = { live: new Set(), hooks: {}, tools: {}, commands: {}, prompts: [], asked: [], subscribed: false };
  const listeners = [];
  const register = (name) => {
    if (name === faults.failsToRegister) throw new Error(`no ${name}`);
    host.live.add(name);
    return {
      async dispose() {
        if (name === faults.failsToDispose) throw new Error(`${name} is stuck`);
        host.live.delete(name);
      },
    };
  };
  const hook = async (name, handle) => {
    host.hooks[name] = handle;
    return register(name);
  };
  const domain = (name, added = {}) => ({
    hook,
    list: async () => ({ data: Object.values(added) }),
    async transform(edit) {
      edit({ namespace() {}, update() {}, add: (item) => Object.assign(added, { [item.name]: item }) });
      return register(name);
    },
  });
  const ctx = {
    app,
    location: { directory },
    options: faults.options,
    session: {
      hook,
      get: async () => ({ location: { directory } }),
      prompt: async (prompt) => host.prompts.push(prompt),
    },
    tool: domain("tool", host.tools),
    command: domain("command", host.commands),
    agent: { ...domain("agent"), get: async () => ({ data: { mode: "primary" } }) },
    skill: domain("skill"),
    permission: { hook, assert: async (request) => void host.asked.push(request) },
    event: {
      async *subscribe({ signal }) {
        host.subscribed = true;
        signal.addEventListener("abort", () => Object.assign(host, { subscribed: false }));
        while (!signal.aborted) yield await new Promise((resolve) => listeners.push(resolve));
      },
    },
  };
  for (const name of faults.lacks ?? []) delete ctx[name];

  return Object.assign(host, {
    ...(await plugin.setup(ctx).then(
      (cleanup) => ({ cleanup }),
      (error) => ({ error: error.message }),
    )),
    async request(hookName = "context", sessionID = "ses_1") {
      const request = { sessionID, agent: "build", system: [], messages: [], tools: { shell: {}, execute: {} } };
      await host.hooks[hookName](request);
      return [...request.system, ...request.messages.flatMap(({ content }) => content)]
        .map(({ text }) => text)
        .join("\n");
    },
    call: (name, input, identity) =>
      host.tools[name]
        .execute(input, { sessionID: "ses_1", agent: "build", signal: new AbortController().signal, ...identity })
        .then(
          ({ output }) => output,
          (error) => error.message,
        ),
    command: (name, prompt = { text: "" }) =>
      host.commands[name].execute({ sessionID: "ses_1", prompt, delivery: "queue" }).then(
        () => host.prompts.at(-1),
        (error) => error.message,
      ),
    async emit(type, sessionID = "ses_1") {
      listeners.shift()({ type, data: { sessionID } });
      await new Promise(setImmediate);
    },
  });
}
