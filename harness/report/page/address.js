// The address holds the filter and the open result. This script alone changes it, and tells the others with the event
// "address". Opening a result adds one entry to the history, so Back and Close both lead to where the reader was.
const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("case"));
const form = /** @type {HTMLFormElement} */ (document.getElementById("filter"));
const links = /** @type {HTMLAnchorElement[]} */ ([...document.querySelectorAll("#cases a")]);
/** @param {string} hash */
const stateOf = (hash) => new URLSearchParams(hash.includes("=") ? hash.slice(1) : "");
/** An entry of the history remembers which of these the reader left it by. */
const allLinks = [...document.querySelectorAll("a")];
/** The result that the reader moved to inside the dialog. */
let movedTo = /** @type {HTMLElement | undefined} */ (undefined);

addEventListener("popstate", arrive);
addEventListener("click", followLink);
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (dialog.open) step({ j: 1, k: -1 }[event.key]);
  else if (event.key === "/" && !(event.target instanceof HTMLInputElement)) {
    event.preventDefault();
    form.querySelector("input")?.focus();
  }
});

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", (event) => {
  event.preventDefault();
  filterBy([]);
});
form.addEventListener("input", () => filterBy([...new FormData(form)].map(([name, value]) => [name, String(value)])));

// A click also lands on the dialog when a selection that began inside it ends outside.
dialog.addEventListener("mousedown", (event) => event.target === dialog && dialog.close());
dialog.addEventListener("close", () => {
  const state = stateOf(location.hash);
  if (dialog.open || !state.has("case")) return;
  if (history.state?.opened) return history.back();
  state.delete("case");
  go(state, "replaceState");
  restoreFocus();
});
arrive();

/** After a load, Back or Forward. The browser restores the place of an entry that was shown before. */
function arrive() {
  const isNew = !history.state;
  const state = stateOf(location.hash);
  dispatchEvent(new CustomEvent("address", { detail: state }));
  if (isNew && [...state.keys()].some((name) => name !== "case")) scrollToMatches(state);
  if (!state.has("case")) requestAnimationFrame(restoreFocus);
}

/** @param {URLSearchParams} state @param {"pushState" | "replaceState"} how */
function go(state, how, opened = false) {
  history[how]({ ...history.state, opened, leftBy: undefined }, "", `#${state}`);
  dispatchEvent(new CustomEvent("address", { detail: state }));
}

/** @param {MouseEvent} event */
function followLink(event) {
  const link = /** @type {Element} */ (event.target).closest("a");
  const hash = link?.getAttribute("href");
  if (!link || !hash?.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const state = stateOf(hash);
  if (state.size === 0) return goToSection(hash.slice(1));
  if (!dialog.open) history.replaceState({ ...history.state, leftBy: allLinks.indexOf(link) }, "");
  const id = state.get("case");
  if (id !== null) return openResult(id);
  go(state, "pushState");
  scrollToMatches(state);
}

/** @param {string} id */
function openResult(id) {
  const state = stateOf(location.hash);
  const isOpen = state.has("case");
  state.set("case", id);
  movedTo = isOpen ? links.find((link) => link.dataset.id === id) : undefined;
  go(state, isOpen ? "replaceState" : "pushState", isOpen ? history.state?.opened : true);
}

/** @param {number | undefined} direction */
function step(direction) {
  const id = stateOf(location.hash).get("case");
  const shown = links.filter((link) => !link.hidden || link.dataset.id === id);
  const next = direction && shown[shown.findIndex((link) => link.dataset.id === id) + direction];
  if (next) openResult(next.dataset.id ?? "");
}

/** Back to the link that was followed, without moving the page. Within the list, to the result seen last if it is in sight. */
function restoreFocus() {
  const leftBy = allLinks[history.state?.leftBy];
  const { top = -1, bottom = 0 } = movedTo?.getBoundingClientRect() ?? {};
  const isInSight = top > form.getBoundingClientRect().bottom && top >= 0 && bottom <= innerHeight;
  const target = isInSight && (!leftBy || links.includes(leftBy)) ? movedTo : leftBy;
  target?.focus({ preventScroll: true });
  movedTo = undefined;
}

/** @param {string} id */
function goToSection(id) {
  const section = document.getElementById(id);
  section?.setAttribute("tabindex", "-1");
  section?.focus({ preventScroll: true });
  section?.scrollIntoView();
}

/** @param {string[][]} fields */
function filterBy(fields) {
  go(new URLSearchParams(fields.filter(([, value]) => value)), "replaceState");
  document.getElementById("browse")?.scrollIntoView();
}

/** A link to requirements leads to the grid, and any other to the results. @param {URLSearchParams} state */
function scrollToMatches(state) {
  const isIgnored = document.getElementById("ignored")?.hidden === false;
  const toGrid =
    isIgnored ||
    ["proves", "title", "q"].some((name) => state.has(name)) ||
    /^(unproven|simulated-only)$/.test(state.get("limit") ?? "");
  document.getElementById(toGrid ? "browse" : "results")?.scrollIntoView();
  if (!state.has("case")) links.find((link) => !link.hidden)?.focus({ preventScroll: true });
}
