// Filters the list of results. The filter lives in the address, so a filtered view can be linked to.
const form = /** @type {HTMLFormElement} */ (document.getElementById("filter"));
const fields = [...form.querySelectorAll("input"), ...form.querySelectorAll("select")];
const rows = [...document.querySelectorAll("#cases > li")].map((row) => ({
  row,
  proves: JSON.parse(row.getAttribute("data-proves") ?? "[]"),
  results: [...row.querySelectorAll("a")].map((link) => ({
    link,
    words: `${row.firstElementChild?.textContent} ${link.ariaLabel} ${link.dataset.reason ?? ""}`.toLowerCase(),
  })),
}));
const total = rows.reduce((sum, { results }) => sum + results.length, 0);

form.addEventListener("input", writeAddress);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", (event) => {
  event.preventDefault();
  for (const field of fields) field.value = "";
  writeAddress();
});
addEventListener("hashchange", readAddress);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  fields[0]?.focus();
});
readAddress();

function readAddress() {
  const state = new URLSearchParams(location.hash.slice(1));
  if (!fields.some(({ name }) => state.has(name))) return;
  for (const field of fields) field.value = state.get(field.name) ?? "";
  const shown = applyFilter();
  // A cell of the grid that stands for one result leads straight to it.
  if (shown.length === 1 && state.has("host") && state.has("outcome")) location.replace(shown[0]?.hash ?? "");
  else {
    document.getElementById("results")?.scrollIntoView();
    shown[0]?.focus({ preventScroll: true });
  }
}

function writeAddress() {
  applyFilter();
  const state = new URLSearchParams(fields.filter(({ value }) => value).map(({ name, value }) => [name, value]));
  history.replaceState(null, "", `#${state}`);
}

function applyFilter() {
  const { q = "", outcome, host, proves } = Object.fromEntries(fields.map(({ name, value }) => [name, value]));
  const terms = q.toLowerCase().split(/\s+/);
  const shown = rows.flatMap((one) => {
    const matching = one.results.filter(({ link, words }) => {
      const matches =
        (!outcome || link.dataset.outcome === outcome) &&
        (!host || link.dataset.host === host) &&
        (!proves || one.proves.includes(proves)) &&
        terms.every((term) => words.includes(term));
      return !link.toggleAttribute("hidden", !matches);
    });
    one.row.toggleAttribute("hidden", matching.length === 0);
    return matching.map(({ link }) => link);
  });
  document
    .getElementById("shown")
    ?.replaceChildren(shown.length === total ? `${total}` : `${shown.length} of ${total}`);
  document.getElementById("nothing")?.toggleAttribute("hidden", shown.length > 0);
  return shown;
}
