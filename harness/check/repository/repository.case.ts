import { commands } from "./checks/commands.js";
import { denies } from "./checks/denies.js";
import { discovery } from "./checks/discovery.js";
import { frontmatter } from "./checks/frontmatter.js";
import { instructions } from "./checks/instructions.js";
import { plugins } from "./checks/plugins.js";
import { readOnly } from "./checks/read-only.js";
import { skills } from "./checks/skills.js";
import { declareChecks } from "./findings.js";

declareChecks(instructions, discovery, plugins, commands, skills, denies, readOnly, frontmatter);
