import { reporter, type TuiDriver } from "../tui/types.js";

// The TUI tells of a plugin that fails only through `console.error`. Its plugins share one `ui`.
const FIRST_WITNESS = `const printError = console.error;
console.error = function (message, about) {
  if (String(message).startsWith("[tui.plugin] ") && about?.path) {
    report({ type: "error", spec: about.path, message: message.slice(13) });
  }
  return printError.apply(this, arguments);
};
export default { id: "assay-first", tui: async ({ ui }) => reportToasts(ui, "toast") };
`;

// Plugins start one after the other, so the last can tell which are active. They are imported all at once, and one may
// fail before the first witness is there. Importing it again gives its error.
const lastWitness = (entries: { spec: string; entry: string }[]): string => `export default {
  id: "assay-last",
  async tui({ client, plugins }) {
    const { baseUrl, headers } = client.client.getConfig();
    const active = plugins.list().filter(({ active }) => active).map(({ spec }) => spec);
    for (const { spec, entry } of ${JSON.stringify(entries)}) {
      if (!active.includes(spec)) await import(entry).catch(({ message }) => report({ type: "error", spec, message }));
    }
    report({ type: "ready", url: baseUrl, authorization: new Headers(headers).get("authorization") ?? "", active });
  },
};
`;

export const tui: TuiDriver = {
  takesPort: true,
  launch({ directory, session, url, port, plugins, folder }) {
    const listed = plugins.map(({ spec, options }) => (options ? [spec, options] : spec));
    return {
      // With `--port` its server stays in the TUI's process, and also listens.
      args: [...(url ? ["attach", url, "--dir", directory] : ["--port", String(port)]), "--session", session],
      env: { OPENCODE_TUI_CONFIG: `${folder}/tui.json` },
      files: {
        "tui.json": JSON.stringify({ plugin: [`${folder}/first.mjs`, ...listed, `${folder}/last.mjs`] }),
        "first.mjs": reporter(folder) + FIRST_WITNESS,
        "last.mjs": reporter(folder) + lastWitness(plugins.map(({ spec, entry }) => ({ spec, entry }))),
      },
    };
  },
  pluginStates({ plugins }, reports) {
    const ready = reports.find((each) => each.type === "ready");
    const errors = reports.filter((each) => each.type === "error");
    return (
      ready &&
      plugins.map(({ name, spec }) => {
        if (ready.active.includes(spec)) return { name, status: "active" };
        const error = errors.find((each) => each.spec === spec)?.message;
        return { name, status: error ? "failed" : "skipped", error };
      })
    );
  },
};
