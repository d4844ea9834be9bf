import { readdir, readFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { split } from "shlex";

/** A bd command line in the plugin's text. */
export interface Mention {
  file: string;
  /** What follows `bd`, up to the first flag: subcommands, then arguments. */
  words: string[];
  flags: string[];
  /** The version that the same paragraph says it needs. */
  needs?: string;
}

/** Every mention in a packed plugin: the skill's pages, and the bundle with its commands, agent and guidance. */
export async function mentionsIn(directory: string): Promise<Mention[]> {
  const entries = await readdir(join(directory, ".opencode"), { recursive: true, withFileTypes: true });
  const pages = entries.filter(({ name }) => name.endsWith(".md")).map((entry) => join(entry.parentPath, entry.name));
  const mentions: Mention[] = [];
  for (const page of pages) mentions.push(...inText(relative(directory, page), await readFile(page, "utf8")));
  const code = await readFile(join(directory, "index.js"), "utf8");
  // The bundle holds all the prompts on one line. What one of their lines says it needs must not excuse the others.
  const texts = code.replaceAll("\\`", "`").split(/\n|\b(?:purpose|body): /);
  return [...mentions, ...texts.flatMap((text) => inText("index.js", text.replaceAll("\\n", "\n\n")))];
}

// A flag in a span of its own belongs to the command before it, or else to bd itself.
function inText(file: string, text: string): Mention[] {
  let words: string[] = [];
  return text.split("\n\n").flatMap((paragraph) => {
    const needs = /needs bd (\d+\.\d+\.\d+)/.exec(paragraph)?.[1];
    const pattern = paragraph.startsWith("```") ? /^(bd .+?)(?: +# .*)?$/gm : /`((?:bd |--)[^`$]+)`/g;
    return [...paragraph.matchAll(pattern)].map(([, line = ""]) => {
      const argv = split(line);
      const firstFlag = argv.findIndex((word) => word.startsWith("-"));
      if (argv[0] === "bd") words = argv.slice(1, firstFlag < 0 ? undefined : firstFlag);
      return { file, words, flags: argv.filter((word) => /^--[a-z]/.test(word)), needs };
    });
  });
}
