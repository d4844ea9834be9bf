export { withoutCatalog as withoutToolCatalog } from "./v2/code-mode.js";
