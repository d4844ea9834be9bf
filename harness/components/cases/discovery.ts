import type { Fixtures } from "../../index.js";
import { about, itemsOf, judge, openStage } from "./stage.js";

export async function checkDiscovery(fixtures: Fixtures): Promise<void> {
  const { found, missing } = await openStage(fixtures, { mustLoad: true });
  if (itemsOf(fixtures).length === 0) fixtures.notApplicable("There is no skill, agent or command.");
  // The entries of config files add to a Markdown file of their name. Two Markdown files compete.
  const markdown = found.filter(({ kind, file }) => kind !== "skill" && file.endsWith(".md"));
  const winners = new Map(markdown.map((item) => [`${item.kind} ${item.name}`, item]));
  const displaced = markdown.flatMap((item) => {
    const rival = winners.get(`${item.kind} ${item.name}`);
    return rival === item ? [] : [about(item, `has the same name as ${rival?.file}, so the host lists only one`)];
  });
  judge(fixtures, "the host lists each one", [
    ...missing.map((item) => about(item, "is not among those that the host lists")),
    ...displaced,
  ]);
}
