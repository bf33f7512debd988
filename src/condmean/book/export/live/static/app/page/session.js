// Brings Python, one step at a time, to the state that a list of steps describes.
import { BOOK_SIGNATURE } from "./graph.js";

/** @typedef {import("./graph.js").Step} Step */

/**
 * @typedef {object} StepResult
 * @property {object[]} outputs In the notebook format.
 * @property {string} [errorName] Of an exception that the cell is not meant to raise.
 * @property {boolean} isFalseCheck
 * @property {boolean} isComplete False if the step was skipped, or ran without drawing.
 * @property {boolean} lacksMatplotlib
 */

export class Session {
  #python;
  #graph;
  #isStarted = false;
  // The steps that Python has run: {key, undo, omittedNames, isFailed, isIsolated}. Those of an
  // exercise that uses nothing above lie on top of the page's, which so need not run again.
  #stack = [];

  /**
   * @param {import("../python/client.js").PythonClient} python
   * @param {import("./graph.js").DependencyGraph} graph
   */
  constructor(python, graph) {
    this.#python = python;
    this.#graph = graph;
  }

  /** Whether `prepare` has nothing to do. */
  get isPrepared() {
    return this.#isStarted && !this.#graph.listUnanalyzedCode().length;
  }

  /** Start Python for `steps`, and give the graph the names of all edited code. */
  async prepare(steps, listeners) {
    const importsSympy = steps.some(({ code }) => /^(import|from) sympy\b/m.test(code));
    const archiveNames = importsSympy ? ["sympy"] : [];
    if (steps.at(-1).node.isFigure) archiveNames.push("matplotlib");
    await this.#python.call("start", archiveNames, listeners);
    this.#isStarted = true;
    const sources = this.#graph.listUnanalyzedCode();
    const allNames = await this.#python.call("analyze", sources, listeners);
    for (const [index, code] of sources.entries()) this.#graph.setNames(code, allNames[index]);
  }

  /** Terminate Python, and reject the running call with the message `reason`. */
  stop(reason) {
    this.#python.stop(reason);
    this.#isStarted = false;
    this.#stack = [];
  }

  /** Make the steps that failed run again when they are next needed. */
  retryFailedSteps() {
    for (const entry of this.#stack) {
      if (entry.isFailed) entry.key = undefined;
    }
  }

  /**
   * Return the index of the first step that must run, which is at most the last index.
   * Python is stopped, and needs `prepare` again, if only a restart can undo what it has run.
   * @param {Step[]} steps
   */
  findNextDepth(steps) {
    const entries = this.#stack.filter((entry) => entry.isIsolated === areIsolated(steps));
    const isPending = (step, depth) =>
      depth === steps.length - 1 || !this.#hasRun(step, entries[depth]);
    const depth = steps.findIndex(isPending);
    const needsReplay = entries.slice(depth).some((entry) => entry.undo === "replay");
    const nextDepth = needsReplay ? 0 : depth;
    const keptEntries = entries.slice(0, nextDepth);
    if (this.#stack.some((entry) => entry.undo === "restart" && !keptEntries.includes(entry))) {
      this.stop("Restarted.");
      return 0;
    }
    return nextDepth;
  }

  /**
   * Run `steps[depth]`, and record its effects in the graph.
   * @returns {Promise<StepResult>}
   */
  async runStep(steps, depth, listeners) {
    const step = steps[depth];
    const { node, code, key } = step;
    const mode = this.#selectMode(steps, depth);
    const isIsolated = areIsolated(steps);
    const offset = isIsolated ? this.#stack.filter((entry) => !entry.isIsolated).length : 0;
    const request = { depth: offset + depth, name: node.name, code, original: node.original, mode };
    request.hides_names = isIsolated && depth === 0;
    const { signature } = this.#graph.trace(steps.slice(0, depth + 1));
    request.is_book_result = signature === BOOK_SIGNATURE && mode === "run";
    if (mode === "effects") request.live_names = this.#graph.getLiveNames(node);
    const start = performance.now();
    const result = await this.#python.call("run", request, listeners);
    performance.measure(node.id ?? node.name, { start }); // benchmarks/live.py reads it

    const error = result.outputs.find((output) => output.output_type === "error");
    const errorName = node.mayRaise ? undefined : error?.ename;
    const isFalseCheck = errorName === "CheckFailed" || errorName === "CheckUndecided";
    // A check that ends its cell leaves nothing undefined, so later cells can run.
    const isFailed = errorName !== undefined && !(isFalseCheck && result.is_finished);
    const { lacksMatplotlib, outputs, undo } = result;
    if (lacksMatplotlib && node.isFigure && mode === "run") {
      this.#stack.splice(request.depth, Infinity, { undo, isIsolated });
    } else {
      const omittedNames = mode === "skip" ? [] : result.omitted_names;
      const entry = { key, undo, omittedNames, isFailed, isIsolated };
      this.#stack.splice(request.depth, Infinity, entry);
      this.#graph.setEffects(step, { changedNames: result.changed_names, isFailed });
    }
    const isComplete = mode === "run" || errorName !== undefined;
    return { outputs, errorName, isFalseCheck, isComplete, lacksMatplotlib };
  }

  #selectMode(steps, depth) {
    if (this.#graph.trace(steps.slice(0, depth + 1)).failedStep) return "skip";
    return steps[depth].node.isFigure && depth < steps.length - 1 ? "effects" : "run";
  }

  #hasRun(step, entry) {
    if (entry?.key !== step.key) return false;
    if (!entry.omittedNames.length) return true;
    const liveNames = this.#graph.getLiveNames(step.node);
    return !entry.omittedNames.some((name) => liveNames.includes(name));
  }
}

/** Return whether `steps` begin at an exercise's marking code, in an empty namespace. */
function areIsolated(steps) {
  return Boolean(steps[0].node.isMarking);
}
