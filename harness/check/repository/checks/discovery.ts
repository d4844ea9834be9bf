import { about, expectNoFindings, type RepositoryCheck } from "../findings.js";
import { itemsOf, openRepository } from "../open.js";

export const discovery: RepositoryCheck = {
  title: "each skill, agent and command is discovered",
  async run(fixtures) {
    const { listed, unlisted } = await openRepository(fixtures, { mustLoad: true });
    if (itemsOf(fixtures).length === 0) fixtures.notApplicable("There is no skill, agent or command.");
    // An entry of a config file adds to the Markdown file of its name. Two Markdown files compete.
    const markdown = listed.filter(({ kind, file }) => kind !== "skill" && file.endsWith(".md"));
    const winners = new Map(markdown.map((item) => [`${item.kind} ${item.name}`, item]));
    const displaced = markdown.flatMap((item) => {
      const { kind, name, description, fields } = item;
      const rival = winners.get(`${kind} ${name}`);
      if (rival !== item) return [about(item, `has the same name as ${rival?.file}, so the host lists only one`)];
      const isAnother = description !== undefined && description !== (fields.description ?? description);
      return isAnother
        ? [about(item, "is not listed: that name belongs to another, such as one of the host's own")]
        : [];
    });
    const missing = unlisted.map((item) => about(item, "is not among those that the host lists"));
    expectNoFindings(fixtures, "the host lists each one", [...missing, ...displaced]);
  },
};
