import type { Fixtures } from "../../index.js";
import { about, judge } from "./findings.js";
import { itemsOf, openStage } from "./stage.js";

export async function checkDiscovery(fixtures: Fixtures): Promise<void> {
  const { found, missing } = await openStage(fixtures, { mustLoad: true });
  if (itemsOf(fixtures).length === 0) fixtures.notApplicable("There is no skill, agent or command.");
  // An entry of a config file adds to the Markdown file of its name. Two Markdown files compete.
  const markdown = found.filter(({ kind, file }) => kind !== "skill" && file.endsWith(".md"));
  const winners = new Map(markdown.map((item) => [`${item.kind} ${item.name}`, item]));
  const displaced = markdown.flatMap((item) => {
    const { kind, name, description, fields } = item;
    const rival = winners.get(`${kind} ${name}`);
    if (rival !== item) return [about(item, `has the same name as ${rival?.file}, so the host lists only one`)];
    const isAnother = description !== undefined && description !== (fields.description ?? description);
    return isAnother ? [about(item, "is not listed: that name belongs to another, such as one of the host's own")] : [];
  });
  const unlisted = missing.map((item) => about(item, "is not among those that the host lists"));
  judge(fixtures, "the host lists each one", [...unlisted, ...displaced]);
}
