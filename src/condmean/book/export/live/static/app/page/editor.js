// A cell's code. It stays the page's own <pre> until the reader clicks it or moves the focus to it,
// or until the code changes.
import { createElement, NO_MATH } from "../dom.js";

/**
 * @typedef {{anchor: number, head: number}} Selection As offsets in the code.
 *
 * @typedef {object} Editor
 * @property {(code: string) => void} setCode
 * @property {(selection: Selection) => void} focus
 *
 * @callback EditorFactory
 * @param {HTMLElement} parent
 * @param {string} code
 * @param {string} label
 * @param {(code: string) => void} onChange
 * @returns {Editor}
 */

/** Downloads CodeMirror, once for a page. */
export class EditorLoader {
  /** @type {EditorFactory} A text area's, until CodeMirror has loaded or if it cannot. */
  createEditor = createTextArea;
  #url;
  #pendingLoad;

  /** @param {import("../main.js").Manifest} manifest */
  constructor({ runtime, baseUrl }) {
    this.#url = runtime && new URL(`${runtime}editor.js`, baseUrl);
  }

  async load() {
    if (!this.#url) return;
    this.#pendingLoad ??= import(this.#url).then((module) => {
      this.createEditor = module.createEditor;
    }, console.warn);
    await this.#pendingLoad;
  }
}

export class LazyEditor {
  #pre;
  #options;
  #container = createElement("div", { className: `live-editor ${NO_MATH}` });
  #editor;
  #editorFactory; // the one that created #editor

  /**
   * @param {HTMLElement} pre
   * @param {object} options
   * @param {string} options.label
   * @param {EditorLoader} options.loader
   * @param {(code: string) => void} options.onInput Called when the reader types.
   * @param {() => void} options.onSubmit Called on Shift+Enter.
   */
  constructor(pre, options) {
    this.#pre = pre;
    this.#options = options;
    this.code = pre.textContent.replace(/\n$/, "");

    // The <pre> cannot be the tab stop, since theme.js sets its tabindex by its overflow.
    const tabStop = createElement("div", { role: "textbox", tabIndex: 0 });
    tabStop.ariaLabel = options.label;
    tabStop.addEventListener("focus", () => this.#open({ anchor: 0, head: 0 }));
    this.#container.append(tabStop);
    this.#container.addEventListener("keydown", (event) => this.#handleKey(event), true);
    this.#container.addEventListener("keydown", (event) => event.stopPropagation()); // theme shortcuts
    pre.before(this.#container);
    pre.addEventListener("mouseenter", () => options.loader.load());
    pre.addEventListener("mousedown", (event) => this.#handlePress(event)); // also after a tap
  }

  /** Replace the code, without calling `onInput`. */
  setCode(code) {
    if (code === this.code) return;
    this.code = code;
    this.#pre.textContent = code;
    this.#editor?.setCode(code);
    this.#upgrade(); // only CodeMirror can highlight the new code
  }

  /** Open the editor when the button is released, with the selection that the pointer has made. */
  #handlePress(pressEvent) {
    if (pressEvent.button !== 0) return;
    const anchor = this.#findOffset(pressEvent);
    const onRelease = (releaseEvent) => {
      const head = this.#pre.hidden ? anchor : this.#findOffset(releaseEvent);
      this.#open({ anchor, head });
    };
    addEventListener("mouseup", onRelease, { once: true });
  }

  /** Return the offset in the code that is nearest to the position of a mouse event. */
  #findOffset({ clientX, clientY }) {
    const caret = document.caretPositionFromPoint?.(clientX, clientY);
    const range = document.createRange();
    range.selectNodeContents(this.#pre);
    if (caret) range.setEnd(caret.offsetNode, caret.offset);
    return Math.min(range.toString().length, this.code.length);
  }

  /** Focus an editor synchronously, or a keystroke could be lost and a phone show no keyboard. */
  #open(selection) {
    this.#createEditor();
    this.#editor.focus(selection);
    this.#upgrade();
  }

  /** Load CodeMirror, and put it in place of the <pre> or the text area. */
  async #upgrade() {
    await this.#options.loader.load();
    const area = this.#container.querySelector("textarea:focus");
    const selection = area && getAreaSelection(area);
    this.#createEditor();
    if (selection) this.#editor.focus(selection);
  }

  /** Create the best editor that has loaded, unless the cell has it already. */
  #createEditor() {
    const { loader, label } = this.#options;
    if (this.#editorFactory === loader.createEditor) return;
    this.#editorFactory = loader.createEditor;
    this.#container.replaceChildren();
    const onChange = (code) => this.#handleChange(code);
    this.#editor = loader.createEditor(this.#container, this.code, label, onChange);
    this.#pre.hidden = true;
  }

  #handleChange(code) {
    if (code === this.code) return;
    this.code = code;
    this.#pre.textContent = code; // the copy button reads it
    this.#options.onInput(code);
  }

  #handleKey(event) {
    if (event.key !== "Enter" || !event.shiftKey) return;
    event.preventDefault();
    event.stopPropagation();
    this.#options.onSubmit();
  }
}

/** @type {EditorFactory} */
function createTextArea(parent, code, label, onChange) {
  const area = createElement("textarea", { spellcheck: false, autocapitalize: "off" });
  area.ariaLabel = label;
  function fitRows() {
    area.rows = area.value.split("\n").length;
  }
  function setCode(value) {
    area.value = value;
    fitRows();
  }
  function focus({ anchor, head }) {
    const direction = head < anchor ? "backward" : "forward";
    area.setSelectionRange(Math.min(anchor, head), Math.max(anchor, head), direction);
    area.focus({ preventScroll: true });
  }
  area.addEventListener("input", () => {
    fitRows();
    onChange(area.value);
  });
  setCode(code);
  parent.append(area);
  return { setCode, focus };
}

/** @returns {Selection} */
function getAreaSelection({ selectionStart, selectionEnd, selectionDirection }) {
  if (selectionDirection === "backward") return { anchor: selectionEnd, head: selectionStart };
  return { anchor: selectionStart, head: selectionEnd };
}
