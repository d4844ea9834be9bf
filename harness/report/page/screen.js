// Shows a screen of the TUI. Its text goes into the page as text nodes, so it can be selected and searched.
/** @import { ScreenRows, Span } from "../../ledger/screens.js" */

customElements.define(
  "terminal-screen",
  class extends HTMLElement {
    /** @param {ScreenRows} rows */
    set rows(rows) {
      this.replaceChildren(...rows.flatMap((row) => [...row.map(spanOf), "\n"]));
    }
  },
);

/** @param {Span} span */
function spanOf({ text, fg, bg, bold, wide }) {
  const node = Object.assign(document.createElement("span"), { textContent: text });
  // A character that the font lacks comes from another font, and would push the rest of its row aside.
  const cells = wide ? 2 : [...text.replace(/\p{M}/gu, "")].length;
  Object.assign(node.style, { color: fg, background: bg, fontWeight: bold ? "bold" : "", width: `${cells}ch` });
  return node;
}
