import yoctoSpinner from "yocto-spinner";
import type { Progress } from "../provision/types.js";

const FIRST_SILENCE_S = 60;
// Some CI servers end a job that prints nothing for ten minutes.
const LONGEST_SILENCE_S = 300;

interface ActiveStep {
  title: string;
  detail: string;
}

/** Reports on standard error, so that standard output holds results only. */
export function createProgress(stream: NodeJS.WriteStream = process.stderr): Progress {
  const animated = stream.isTTY && process.env.TERM !== "dumb" && !("CI" in process.env);
  return animated ? liveProgress(stream) : plainProgress(stream);
}

const describe = ({ title, detail }: ActiveStep) => (detail ? `${title}: ${detail}` : title);

/** One line as a step starts, and a reminder at growing intervals, so that a long build is not taken for a hang. */
function plainProgress(stream: NodeJS.WriteStream): Progress {
  const note = (message: string) => void stream.write(`${message}\n`);
  return {
    note,
    step(title) {
      const step = { title: `  still ${title.charAt(0).toLowerCase()}${title.slice(1)}`, detail: "" };
      let timer: NodeJS.Timeout;
      const remindAfter = (waited: number, wait: number) => {
        timer = setTimeout(() => {
          note(`${describe(step)} (after ${waited + wait} s)`);
          remindAfter(waited + wait, Math.min(waited + wait, LONGEST_SILENCE_S));
        }, wait * 1000).unref();
      };
      note(title);
      remindAfter(0, FIRST_SILENCE_S);
      return { update: (detail) => Object.assign(step, { detail }), done: () => clearTimeout(timer) };
    },
  };
}

/** One spinner for all the steps under way. */
function liveProgress(stream: NodeJS.WriteStream): Progress {
  const spinner = yoctoSpinner({ stream, handleSignals: false });
  const steps = new Set<ActiveStep>();
  const draw = () => {
    const text = [...steps].map(describe).join("\n  ");
    if (steps.size === 0) spinner.stop();
    else if (!spinner.isSpinning) spinner.start(text);
    else if (spinner.text !== text) spinner.text = text;
  };
  return {
    note(message) {
      spinner.stop();
      stream.write(`${message}\n`);
      draw();
    },
    step(title) {
      const step = { title, detail: "" };
      steps.add(step);
      draw();
      return {
        update(detail) {
          step.detail = detail;
          draw();
        },
        done() {
          steps.delete(step);
          draw();
        },
      };
    },
  };
}
