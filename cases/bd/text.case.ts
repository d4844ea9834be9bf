import { expect, type Tracker, test } from "opencode-assay";
import semver from "semver";
import { type Mention, mentionsIn } from "./mentions.js";

const TEXT = { proves: ["BD-TEXT-1"], timeout: 180_000 };

test("bd has every command and flag that the plugin's text mentions", TEXT, async ({ tracker, subject, figure }) => {
  const bd = await tracker();
  const all = await mentionsIn(subject.directory);
  const mentions = all.filter(({ needs }) => !needs || semver.gte(bd.version, needs));
  const lacking = checker(bd);

  const problems: string[] = [];
  for (const mention of mentions) problems.push(...(await lacking(mention)));

  figure("mentions of bd that were checked", mentions.length);
  expect(problems).toEqual([]);
  // One each from a command, the guidance, a hold's notice and the skill, so that no source can drop out unseen.
  expect(mentions.map(({ file, words }) => `${file}: ${words.join(" ")}`)).toEqual(
    expect.arrayContaining([
      "index.js: label list-all",
      "index.js: update <id>",
      "index.js: migrate schema",
      ".opencode/skills/oc-beads/resources/MOLECULES.md: mol pour NAME",
    ]),
  );
  expect(await lacking({ file: "control", words: ["dep", "nope"], flags: [] })).toEqual(["control: bd dep nope"]);
  expect(await lacking({ file: "control", words: ["list"], flags: ["--lim"] })).toEqual(["control: bd list --lim"]);
});

/** Lists what of a mention is not in bd's help. Arguments are in capitals or quotes, so other words are commands. */
function checker(bd: Tracker): (mention: Mention) => Promise<string[]> {
  const pages = new Map<string, string>();
  const help = async (path: string[]): Promise<string> => {
    const key = path.join(" ");
    if (!pages.has(key)) pages.set(key, (await bd.run([...path, "--help"])).stdout);
    return pages.get(key) ?? "";
  };

  return async ({ file, words, flags }) => {
    const path: string[] = [];
    for (const word of words) {
      // `bd setup` takes the name of a tool, which prime.case.ts tries.
      if (!/^[a-z][a-z-]*$/.test(word) || path[0] === "setup") break;
      const commands = (await help(path)).split(/^Usage:$/m).at(-1) ?? "";
      path.push(word);
      if (!new RegExp(`^  ${word} `, "m").test(commands)) return [`${file}: bd ${path.join(" ")}`];
    }
    const page = flags.length > 0 ? await help(path) : "";
    const unknown = flags.filter((flag) => !new RegExp(`^ +(-\\w, )?${flag} `, "m").test(page));
    return unknown.map((flag) => `${file}: ${["bd", ...path, flag].join(" ")}`);
  };
}
