// Shows one result in the dialog. What a ledger holds goes into the page as text nodes, never as HTML.
/** @import { Pack, PackedCase, PackedStep, PackedText } from "../pack.js" */
/** @typedef {(text: PackedText) => string} Read */

const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("case"));
const links = /** @type {HTMLAnchorElement[]} */ ([...document.querySelectorAll("#cases a")]);
/** @type {Map<string, Promise<Pack>>} */
const packs = new Map();
/** @type {string | null} */
let wanted = null;

addEventListener("address", (event) => show(/** @type {CustomEvent<URLSearchParams>} */ (event).detail.get("case")));

/** @param {string | null} id */
async function show(id) {
  wanted = id;
  if (id === null) return dialog.close();
  const link = links.find((one) => one.dataset.id === id);
  const pack = link && (await inflate(`pack-${link.dataset.pack}`));
  if (id !== wanted) return;
  const result = pack?.cases.find((one) => one.id === id);
  const body = element("div", { className: "body", tabIndex: 0 });
  if (link && pack && result) {
    /** @type {Read} */
    const read = (text) => text.map((index) => pack.pieces[index]).join("");
    body.append(...summaryOf(result, read), ...timelineOf(result, read));
    dialog.replaceChildren(headingOf(result, link), body);
  } else {
    const title = element("h2", { id: "case-title" }, "No such result");
    body.append(element("p", { role: "alert" }, `This report has no result "${id}". The link may be for another run.`));
    dialog.replaceChildren(element("div", { className: "heading" }, title, closeButton()), body);
  }
  if (!dialog.open) dialog.showModal();
  body.focus();
}

function closeButton() {
  const title = "Esc closes; j and k go to the next and the previous result";
  return element("button", { type: "button", title, onclick: () => dialog.close() }, "Close");
}

/** @param {string} id */
function inflate(id) {
  const load = () => {
    const bytes = Uint8Array.from(atob(document.getElementById(id)?.textContent ?? ""), (sign) => sign.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  };
  const pack = packs.get(id) ?? load();
  packs.set(id, pack);
  return /** @type {Promise<Pack>} */ (pack);
}

/** @param {PackedCase} result @param {HTMLAnchorElement} link */
function headingOf({ title, outcome, facts }, link) {
  const cells = [...(link.parentElement?.querySelectorAll("a") ?? [])].map((other) =>
    Object.assign(other.cloneNode(true), { hidden: false, ariaCurrent: `${other === link}` }),
  );
  return element(
    "div",
    { className: `heading ${outcome}` },
    element("h2", { id: "case-title" }, element("strong", {}, outcome), " ", title),
    closeButton(),
    element("small", {}, facts.join(" · ")),
    element("p", { className: "marks" }, ...cells),
  );
}

/** @param {PackedCase} result @param {Read} read */
function summaryOf({ rows, replay, outcome }, read) {
  const command = element("code", {}, replay);
  const copy = element("button", { type: "button" }, "Copy");
  copy.onclick = async () => {
    getSelection()?.selectAllChildren(command);
    copy.textContent =
      (await navigator.clipboard?.writeText(replay).then(
        () => "Copied",
        () => "Selected",
      )) ?? "Selected";
  };
  const facts = rows.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, read(value))]);
  return [
    ...(facts.length > 0 ? [element("dl", { className: `why ${outcome}` }, ...facts)] : []),
    element("p", { className: "replay" }, command, copy),
  ];
}

/** @param {PackedCase} result @param {Read} read */
function timelineOf({ steps }, read) {
  if (steps.length === 0) return [element("p", { className: "hint" }, "Nothing was recorded in this case.")];
  const repeated = steps[0]?.attempt !== steps.at(-1)?.attempt;
  const items = steps.flatMap((step, index) => [
    ...(repeated && step.attempt !== steps[index - 1]?.attempt
      ? [element("li", { className: "part" }, element("h4", {}, `Attempt ${step.attempt}`))]
      : []),
    stepOf(step, read),
  ]);
  const list = element("ol", { className: "timeline" }, ...items);
  const events = steps.filter(({ kind }) => kind === "host-event").length;
  const toggle = element("input", { type: "checkbox", onchange: () => list.classList.toggle("everything") });
  const marked = /** @type {HTMLElement | null} */ (list.querySelector(".marked"));
  const jump = element("button", { type: "button" }, "Go to the failure");
  // What led to a failure stands above it. Below is what came later, or the run without the plugin.
  jump.onclick = () => {
    marked?.focus({ preventScroll: true });
    marked?.scrollIntoView({ block: "end" });
  };
  const tools = [
    ...(marked ? [jump] : []),
    ...(events > 0 ? [element("label", {}, toggle, ` Host events (${events})`)] : []),
  ];
  return [element("div", { className: "tools" }, element("h3", {}, "Timeline"), ...tools), list];
}

/** @param {PackedStep} step @param {Read} read */
function stepOf({ kind, time, title, marked, heading, code, details, image, screen }, read) {
  if (heading) return element("li", { className: "part" }, element("h4", {}, title));
  const line = [
    element("time", {}, time),
    element("span", { className: "kind" }, kind),
    element("span", {}, title, ...(code ? [element("code", {}, code)] : [])),
  ];
  const item = element("li", { className: `is-${kind}${marked ? " marked" : ""}`, ...(marked && { tabIndex: -1 }) });
  const open = details.some(({ patch }) => patch);
  const parts = () =>
    details.flatMap(({ name, value, patch, extra }) => {
      const text = () => [patch ? patchOf(read(value)) : element("pre", { tabIndex: 0 }, read(value))];
      return extra && details.length > 1
        ? [disclosure([element("span", { className: "extra" }, name)], text)]
        : [element("h4", {}, name), ...text()];
    });
  item.append(details.length > 0 ? disclosure(line, parts, open) : element("div", {}, ...line));
  if (image) item.append(element("img", { src: read(image), alt: title }));
  if (screen) item.append(element("terminal-screen", { rows: JSON.parse(read(screen)), tabIndex: 0 }));
  return item;
}

/** @param {string} text */
function patchOf(text) {
  const lines = text
    .split("\n")
    .map((line) => element(line[0] === "+" ? "ins" : line[0] === "-" ? "del" : "span", {}, line));
  const patch = element("pre", { className: "patch", tabIndex: 0 });
  for (const line of lines) patch.append(line);
  return patch;
}

/**
 * Makes its content when first opened, since a case may hold megabytes that nobody asks for.
 * @param {(Node | string)[]} label @param {() => Node[]} content
 */
function disclosure(label, content, open = false) {
  const details = element("details", { open }, element("summary", {}, ...label));
  const fill = () => details.append(element("div", {}, ...content()));
  if (open) fill();
  else details.addEventListener("toggle", fill, { once: true });
  return details;
}

/**
 * @param {string} tag @param {object} properties @param {(Node | string)[]} children
 * @returns {HTMLElement}
 */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}
