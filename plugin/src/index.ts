import { server } from "./hosts/v1/server.js";
import { setup } from "./hosts/v2/setup.js";

// OpenCode 2.x calls `setup` and 1.x calls `server`. The hosts allow no other export.
export default { id: "oc-beads", setup, server };
