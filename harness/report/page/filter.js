// Shows the rows of the grid and the results that match the filter in the address.
const form = /** @type {HTMLFormElement} */ (document.getElementById("filter"));
const fields = [...form.querySelectorAll("input"), ...form.querySelectorAll("select")];
/** @param {Element | null} node */
const wordsIn = (node) => node?.textContent?.toLowerCase() ?? "";

const gridRows = [...document.querySelectorAll("#grid tr[data-results]")].map((row) => ({
  row,
  id: row.getAttribute("data-requirement") ?? "",
  title: row.getAttribute("data-title"),
  results: /** @type {string[]} */ (JSON.parse(row.getAttribute("data-results") ?? "[]")),
  text: wordsIn(row.querySelector("th > span")),
  words: [wordsIn(row.firstElementChild), ...[...row.querySelectorAll("td a")].map((mark) => mark.ariaLabel)].join(" "),
}));
const requirementTexts = new Map(gridRows.flatMap(({ id, text }) => (id ? [[id.toLowerCase(), text]] : [])));

const cases = [...document.querySelectorAll("#cases > li")].map((row) => {
  const proves = /** @type {string[]} */ (JSON.parse(row.getAttribute("data-proves") ?? "[]"));
  const texts = proves.map((id) => requirementTexts.get(id.toLowerCase()));
  const shared = [wordsIn(row.querySelector("b")), wordsIn(row.querySelector("small")), ...texts].join(" ");
  const results = [...row.querySelectorAll("a")].map((link) => ({
    link,
    words: `${shared} ${link.ariaLabel} ${link.dataset.reason}`.toLowerCase(),
  }));
  return { row, proves, results };
});
const total = cases.reduce((sum, { results }) => sum + results.length, 0);

addEventListener("address", (event) => {
  const state = /** @type {CustomEvent<URLSearchParams>} */ (event).detail;
  for (const field of fields) {
    const value = state.get(field.name) ?? "";
    if (field.value !== value) field.value = value;
    // A list that lacks the value would show no label.
    if (field.value !== value) field.value = "";
  }
  const filter = Object.fromEntries(fields.map(({ name, value }) => [name, value]));
  applyFilter(filter);
  showIgnored([...state].filter(([name, value]) => name !== "case" && filter[name] !== value));
});

/** A list takes no value that it does not offer. @param {string[][]} ignored */
function showIgnored(ignored) {
  const notice = /** @type {HTMLElement} */ (document.getElementById("ignored"));
  const named = ignored.map((pair) => pair.join("=")).join(" and ");
  notice.hidden = ignored.length === 0;
  notice.textContent =
    named && `This report has no filter ${named}, so that was left out. The link may be for another run.`;
}

/** @param {Record<string, string>} filter */
function applyFilter({ q = "", outcome, host, proves, title, mark, limit }) {
  const terms = q.toLowerCase().split(/\s+/);
  /** A requirement's id is matched whole, so that R-1 does not find R-10. @param {string} words @param {string[]} ids */
  const isFound = (words, ids) =>
    terms.every((term) =>
      requirementTexts.has(term) ? ids.some((id) => id.toLowerCase() === term) : words.includes(term),
    );
  const titled = new Set(gridRows.find((row) => row.title === title)?.results);
  const chosen = new Set();
  let shown = 0;
  for (const one of cases) {
    for (const { link, words } of one.results) {
      const isChosen =
        (!outcome || link.dataset.outcome === outcome) &&
        (!host || link.dataset.host === host) &&
        (!title || titled.has(link.dataset.id ?? "")) &&
        (!mark || link.dataset.mark === mark) &&
        (!limit || link.dataset.limits?.split(" ").includes(limit)) &&
        (!proves || one.proves.includes(proves));
      if (isChosen) chosen.add(link.dataset.id);
      link.hidden = !(isChosen && isFound(words, one.proves));
      shown += Number(!link.hidden);
    }
    one.row.toggleAttribute(
      "hidden",
      one.results.every(({ link }) => link.hidden),
    );
  }
  // These two limits are about requirements, and their results may prove other requirements as well.
  const remark = { "simulated-only": "only by simulation", unproven: "not run" }[limit ?? ""] ?? "";
  const rows = gridRows.filter(({ row, id, results, words }) => {
    const isChosen = proves
      ? id === proves
      : !(outcome || host || title || mark || limit) || results.some((one) => chosen.has(one));
    const hasRemark = wordsIn(row.querySelector("em")).includes(remark);
    return !row.toggleAttribute("hidden", !(isChosen && hasRemark && isFound(words, [id])));
  });
  showCount("shown", shown, total);
  showCount("rows-shown", rows.length, gridRows.length);
  document.getElementById("grid")?.toggleAttribute("hidden", rows.length === 0 && gridRows.length > 0);
  document.getElementById("nothing")?.toggleAttribute("hidden", shown > 0);
}

/** @param {string} id @param {number} shown @param {number} all */
function showCount(id, shown, all) {
  document.getElementById(id)?.replaceChildren(shown === all ? `${all}` : `${shown} of ${all}`);
}
