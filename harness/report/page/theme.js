// The page follows the system's scheme until the reader chooses the other. The choice is kept with the page's place in
// the history, which outlives a reload even where a file has no storage of its own.
const { style } = document.documentElement;
style.colorScheme = history.state?.scheme ?? "";

document.getElementById("theme")?.addEventListener("click", () => {
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
  keep();
});
addEventListener("address", keep);

function keep() {
  if (history.state?.scheme === style.colorScheme) return;
  history.replaceState({ ...history.state, scheme: style.colorScheme }, "");
}
