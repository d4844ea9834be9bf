import yoctoSpinner from "yocto-spinner";
import type { Progress } from "../provision/types.js";

const HEARTBEAT_MS = 30_000;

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

/** One line as a step starts, and another now and then, so that a long build is not taken for a hang. */
function plainProgress(stream: NodeJS.WriteStream): Progress {
  const note = (message: string) => void stream.write(`${message}\n`);
  return {
    note,
    step(title) {
      const step = { title, detail: "" };
      const heartbeat = setInterval(() => note(describe(step)), HEARTBEAT_MS).unref();
      note(title);
      return { update: (detail) => Object.assign(step, { detail }), done: () => clearInterval(heartbeat) };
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
