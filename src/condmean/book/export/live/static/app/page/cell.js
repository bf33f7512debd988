// One code cell: its editor, controls, buttons and output, and the reader's stored edit.
import { createButton, createElement, setContent } from "../dom.js";
import { hashText } from "../hash.js";
import { extendHistory } from "../work/store.js";
import { Controls } from "./controls.js";
import { LazyEditor } from "./editor.js";
import { OutputArea, renderPlainText } from "./output.js";
import { setParameter } from "./parameters.js";
import { isInView } from "./viewport.js";

const VERDICT_LABELS = { right: "Right", close: "Close", wrong: "Not yet", undecided: "Undecided" };

/**
 * @typedef {object} PageContext What the cells of a page share.
 * @property {string} pageName
 * @property {import("../work/store.js").WorkStore} store
 * @property {import("./scheduler.js").Scheduler} scheduler
 * @property {import("./editor.js").EditorLoader} editorLoader
 */

/** The hidden cell that defines an exercise's question. It always has the book's code. */
export class MarkingCell {
  name = "the marking code";
  isMarking = true;

  constructor({ element, index, exercise, code }) {
    Object.assign(this, { element, index, exercise });
    this.original = code ?? element.querySelector(".cell_input pre").textContent.replace(/\n$/, "");
    this.code = this.original;
    this.solution = element.closest(".solution");
  }

  showOutputs(outputs) {
    this.errorText = outputs.find((output) => output.output_type === "error")?.traceback.at(-1);
  }

  showBookResult() {}
  showPrinted() {}
  showStatus() {}
}

/** A cell that cannot run in the browser. Its `code` is only the imports that later cells need. */
export class StaticCell extends MarkingCell {
  name = "an earlier cell's imports";
}

export class Cell {
  /** Whether the output area shows `verdict` from storage in place of a result. */
  showsStoredVerdict = false;
  #context;
  #record;
  #editor;
  #controls;
  #output;
  #isBusy = false;
  #runButton = createButton("Run", () => (this.#isBusy ? this.#scheduler.stop() : this.#run()));
  #resetButton = createButton("Reset", () => (this.isEdited ? this.reset() : this.#undoReset()));
  #status = createElement("span", { className: "live-status" });
  #notice = createElement("span", { className: "live-notice" });

  /**
   * @param {{element: HTMLElement, index: number, number: number, exercise: string | null}} options
   * @param {PageContext} context
   */
  constructor({ element, index, number, exercise }, context) {
    Object.assign(this, { element, index, exercise, id: element.dataset.cellId });
    this.#context = context;
    this.name = `cell ${number}`;
    this.isAnswer = element.classList.contains("tag_answer");
    this.isFigure = element.classList.contains("tag_figure");
    this.mayRaise = element.classList.contains("tag_raises-exception");
    this.solution = element.closest(".solution");

    this.#editor = new LazyEditor(element.querySelector(".cell_input pre"), {
      label: `Code of cell ${number}`,
      loader: context.editorLoader,
      onInput: () => this.#handleInput(),
      onSubmit: () => this.#run(),
    });
    this.original = this.#editor.code;
    this.base = hashText(this.original);
    this.#controls = new Controls(`Controls of cell ${number}`, (parameterIndex, source) =>
      this.#handleControl(parameterIndex, source),
    );
    this.#insertElements(number);
  }

  get code() {
    return this.#editor.code;
  }

  get isEdited() {
    return this.code !== this.original;
  }

  get hasResult() {
    return !this.#output.isEmpty;
  }

  get #scheduler() {
    return this.#context.scheduler;
  }

  isInView() {
    return isInView(this.element);
  }

  /** Take the code and the verdict from the store. */
  load() {
    this.#record = this.#context.store.get(this.#context.pageName, this.id);
    this.#setCode(this.#record.text ?? this.original);
    if (this.isAnswer && this.isEdited && this.#record.verdict) this.#showStoredVerdict();
  }

  /** Return to the book's code. The edit goes into the stored history. */
  reset() {
    if (!this.isEdited) return;
    const history = extendHistory(this.#record.history, this.code);
    this.#setCode(this.original);
    this.#save({ history });
    this.#scheduler.noteReset(this);
  }

  showBookResult() {
    this.showsStoredVerdict = false;
    this.#output.showBookResult();
  }

  showPrinted(text) {
    this.showsStoredVerdict = false;
    this.#output.showElements(renderPlainText("stream", text));
  }

  /** Show a result. `inputs` identifies the code that gave it, if that is the page's code. */
  async showOutputs(outputs, { isBookResult, inputs }) {
    const { code } = this;
    await this.#output.showOutputs(outputs, isBookResult);
    this.showsStoredVerdict = false;
    if (!this.isAnswer || !inputs || code !== this.code) return;
    const state = this.#output.verdict;
    const isSolved = this.#record.isSolved || state === "right";
    const { modified } = this.#record; // marking does not make an answer newer
    this.#save({ verdict: state ? { state, ...inputs } : null, isSolved, modified });
  }

  /** @param {import("./scheduler.js").NodeStatus} status */
  showStatus({ state, isStale, text = "", failedNode }) {
    this.#isBusy = state === "busy";
    if (this.element.dataset.state !== state) this.element.dataset.state = state;
    this.element.toggleAttribute("data-stale", isStale);
    this.element.toggleAttribute("data-edited", this.isEdited);
    setContent(this.#runButton, this.#isBusy ? "Stop" : "Run");
    setContent(this.#resetButton, this.isEdited ? "Reset" : "Undo reset");
    this.#resetButton.hidden = !this.isEdited && !this.#record.history.length;
    setContent(this.#status, ...(failedNode ? describeFailure(failedNode) : [text]));
    setContent(this.#notice, this.#getNotice());
  }

  #insertElements(number) {
    const { element } = this;
    const input = element.querySelector(".cell_input");
    const codeArea = [...element.children].find((child) => child.contains(input));
    this.#runButton.classList.add("live-run");
    this.#runButton.title = "Shift+Enter";
    const label = createElement("span", { className: "live-number" }, `Cell ${number}`);
    const bar = createElement("div", { className: "live-bar", role: "group" });
    bar.ariaLabel = `Cell ${number}`;
    bar.append(this.#runButton, this.#resetButton, this.#status, label, this.#notice);

    const builtOutput = element.querySelector(".cell_output");
    const output = builtOutput ?? createElement("div", { className: "cell_output" });
    if (!builtOutput) codeArea.after(output);
    this.#output = new OutputArea(output);
    if (codeArea.contains(output)) codeArea.before(this.#controls.element, bar);
    else codeArea.after(bar, this.#controls.element);
  }

  #getNotice() {
    if (!this.isEdited) return "";
    if (!this.#context.store.isSaved) return "This browser will not keep your edit after a reload.";
    if (this.#record.base === this.base) return "";
    return "The book has changed this cell since your edit. Reset shows the new code.";
  }

  #run() {
    this.#status.role = "status"; // announce this cell's progress, but not every dependent's
    this.#scheduler.run([this]);
  }

  #handleInput() {
    this.#controls.update(this.code);
    this.#save();
    this.#scheduler.noteEdit(this);
  }

  #handleControl(parameterIndex, source) {
    this.#setCode(setParameter(this.code, parameterIndex, source));
    this.#save();
    this.#scheduler.followControl(this);
  }

  #undoReset() {
    const { history } = this.#record;
    this.#setCode(history.at(-1));
    this.#save({ history: history.slice(0, -1), base: this.#record.base });
    this.#scheduler.noteEdit(this);
  }

  #setCode(code) {
    this.#editor.setCode(code);
    this.#controls.update(code);
  }

  #save(fields = {}) {
    const { store, pageName } = this.#context;
    const isNewEdit = this.isEdited && this.#record.text === null;
    const base = isNewEdit ? this.base : this.#record.base;
    store.update(pageName, this.id, { text: this.isEdited ? this.code : null, base, ...fields });
    this.#record = store.get(pageName, this.id);
  }

  #showStoredVerdict() {
    this.verdict = this.#record.verdict;
    this.showsStoredVerdict = true;
    const { state } = this.verdict;
    const badge = createElement("span", { className: "cm-badge" }, VERDICT_LABELS[state]);
    const note = " when you last ran it. Run the cell for the details.";
    const feedback = createElement("div", { className: `cm-result cm-feedback cm-${state}` });
    feedback.append(createElement("p", { className: "cm-title" }, badge, note));
    this.#output.showElements(createElement("div", { className: "output text_html" }, feedback));
  }
}

/** Return the status of a cell that depends on `failedNode`. */
function describeFailure(failedNode) {
  if (failedNode.isMarking) return [`Not run: ${failedNode.name} failed. ${failedNode.errorText}`];
  const link = createElement("a", { href: `#${failedNode.element.id}` }, failedNode.name);
  return ["Not run: there is an error in ", link, "."];
}
