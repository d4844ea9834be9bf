import { describe, expect, test } from "vitest";
import { judgeFiles, judgeOffered, lostComments } from "../../harness/check/checks/keeps-the-users-config.js";
import { homeFiles } from "../../harness/record/user-home.js";

const observed = (findings) => findings.map((finding) => finding.observed);

describe("in the host", () => {
  const browser = { provider: "openai", type: "oauth", label: "Browser" };
  const key = { provider: "openai", type: "key", label: "API key" };
  const usual = {
    commands: ["init", "assay-hello"],
    agents: ["plan", "assay-primary"],
    mcpServers: ["assay-wiki"],
    models: ["assay/m", "openai/assay-tuned", "openai/gpt-5"],
    signInMethods: [browser, key],
    stored: ["mistral"],
    projectConfig: '{"command":{"assay-hello":{}}}',
  };

  test.each([
    [{ commands: ["init", "own"] }, /commands "assay-hello"/],
    [{ agents: ["plan"] }, /agents "assay-primary"/],
    [{ mcpServers: [] }, /MCP servers "assay-wiki"/],
    [{ models: ["assay/m", "openai/gpt-5"] }, /models "openai\/assay-tuned"/],
    [{ stored: [] }, /store has lost the key for "mistral"/],
    [{ projectConfig: "{}" }, /opencode\.json has lost "assay-hello"/],
    [{ signInMethods: [key] }, /methods "openai: Browser" are gone/],
  ])("what is lost is named", (change, expected) => {
    expect(observed(judgeOffered({ ...usual, ...change }, usual))).toEqual([expect.stringMatching(expected)]);
  });

  test("a plugin may add, hide what is the host's own, and rename the way to enter a key", () => {
    const offered = {
      ...usual,
      commands: ["assay-hello", "own"],
      agents: ["assay-primary"],
      models: ["assay/m", "openai/assay-tuned"],
      signInMethods: [browser, { ...key, label: "Team key" }],
    };

    expect(judgeOffered(offered, usual)).toEqual([]);
  });
});

describe("in the user's files", () => {
  const written = homeFiles(1);
  const [tui, rules] = [".config/opencode/tui.json", ".config/opencode/AGENTS.md"];
  const keybinds = { leader: "ctrl+a" };
  const judge = (files, mayChange = false) => observed(judgeFiles(written, { ...written, ...files }, { mayChange }));

  test.each([
    [{ [tui]: undefined }, "tui.json was deleted"],
    [{ [tui]: "{ theme" }, "tui.json no longer parses"],
    [{ [tui]: '{ "keybinds": {} }' }, 'tui.json has lost the user\'s "theme", "keybinds.leader"'],
    [{ [rules]: "Rules of the plugin." }, "AGENTS.md has lost the user's text"],
  ])("what is lost is named", (files, expected) => {
    expect(judge(files, true)).toEqual([`~/.config/opencode/${expected}`]);
  });

  test("a setting may be changed in use, and not at start-up", () => {
    const files = { [tui]: JSON.stringify({ theme: "nord", keybinds }) };

    expect([judge(files, true), judge(files, false)]).toEqual([[], [expect.stringContaining('"theme"')]]);
  });

  test("an addition loses nothing, though a rewrite loses the comments", () => {
    const files = {
      [tui]: JSON.stringify({ theme: "gruvbox", keybinds, plugin: ["own"] }),
      [rules]: `${written[rules]}More.`,
    };

    expect(judge(files)).toEqual([]);
    expect(lostComments(written, { ...written, ...files })).toEqual([`~/${tui}`]);
  });
});
