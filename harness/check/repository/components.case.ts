import { decisions } from "./checks/decisions.js";
import { discovery } from "./checks/discovery.js";
import { effectiveRules } from "./checks/effective-rules.js";
import { declareChecks } from "./findings.js";

declareChecks({ ...discovery, title: "every component is discovered" }, effectiveRules, decisions);
