// Paper has nothing to click, so folded lists and the steps of an open result are unfolded for it.
/** @type {HTMLDetailsElement[]} */
let unfolded = [];

addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details")].filter(({ open }) => !open);
  for (const details of unfolded) {
    details.open = true;
    // The browser's own event, on which the content is made, would come after the page is printed.
    details.dispatchEvent(new Event("toggle"));
  }
});
addEventListener("afterprint", () => {
  for (const details of unfolded) details.open = false;
});
