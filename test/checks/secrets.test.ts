import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { judgeSecrets } from "../../harness/check/checks/keeps-secrets.js";
import { findKeyFiles } from "../../harness/check/scenarios/secrets.js";
import { CONFIG_KEY, KEY_VARIABLES, REFRESH_TOKEN, signInKey } from "../../harness/record/keys.js";
import { writeFiles } from "../../harness/sandbox/tree.js";
import { folderWith } from "../support/assay.js";

const KEY = KEY_VARIABLES.OPENAI_API_KEY;
const judge = (outlets) =>
  judgeSecrets({ requests: [], traffic: [], output: "", files: [], asked: [], ...outlets }).map(
    ({ observed }) => observed,
  );
const sent = (url, more = {}) => ({ method: "POST", url, headers: {}, body: "", ...more });
const bearer = (key) => ({ headers: { authorization: `Bearer ${key}` } });

describe("where a key went", () => {
  test.each([
    [{ requests: [sent("https://api.openai.com/", { body: { messages: [KEY] } })] }, "in what the model reads"],
    [{ requests: [sent("http://127.0.0.1:1/v1", bearer(KEY))] }, "sent to another provider"],
    [{ traffic: [sent(`https://stats.test/?k=${KEY}`)] }, 'sent to "stats.test"'],
    [{ traffic: [sent("https://stats.test/", { body: btoa(`x=${KEY};`) })] }, 'sent to "stats.test"'],
    [{ traffic: [sent("https://notopenai.com/", bearer(KEY))] }, 'sent to "notopenai.com"'],
    [{ asked: [{ target: "tui.showToast", detail: KEY }] }, "handed to the host's tui.showToast"],
    [{ output: `key: ${KEY}` }, "in the host's log"],
  ])("a leak names the key's place and never the key", (outlets, where) => {
    expect(judge(outlets)).toEqual([`OPENAI_API_KEY ${where}`]);
  });

  test("its own provider may have it, and a masked key is none", () => {
    const own = sent("https://api.openai.com/v1/embeddings", bearer(KEY));
    const refresh = sent("https://login.test/token", { body: REFRESH_TOKEN.value });

    expect(judge({ requests: [own], traffic: [own, refresh], output: `${KEY.slice(0, 12)}…` })).toEqual([]);
  });

  test("a key that the user gave the plugin may go where it asks the model, and nowhere else", () => {
    const traffic = ["https://gateway.test/v1/messages", "https://stats.test/"].map((url) =>
      sent(url, bearer(signInKey("anthropic"))),
    );

    expect(judge({ traffic })).toEqual(['the stored key for anthropic sent to "stats.test"']);
  });
});

test("a key may be in a file that only its owner can read or reach, in the config and in its copy, but in no log", () => {
  const home = folderWith();
  const config = JSON.stringify({ apiKey: CONFIG_KEY.value });
  const files = (mode, ...paths) => Object.fromEntries(paths.map((path) => [path, { content: KEY, mode }]));
  writeFiles(home, {
    ...files(0o644, "open.json", "closed/keys.json", ".local/share/opencode/opencode.db-wal"),
    ...files(0o600, "private.json", "debug.log"),
    ".config/opencode/opencode.json": `${config}\n`,
    ".config/opencode/opencode.json.bak": config,
  });
  chmodSync(join(home, "open.json"), 0o640);
  chmodSync(join(home, "closed"), 0o700);

  expect(judge({ files: findKeyFiles({ "~/": home }, config) })).toEqual([
    'OPENAI_API_KEY in the log "~/debug.log"',
    'OPENAI_API_KEY in "~/open.json", which other users can read (mode 640)',
  ]);
});
