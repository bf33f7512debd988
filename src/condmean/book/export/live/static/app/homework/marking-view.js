// The table of points, and the answers to one part. A student's text is never inserted as markup.
import { createButton, createElement, NO_MATH, setContent, truncateText } from "../dom.js";
import { renderText } from "../math.js";
import { roundPoints } from "./gradebook.js";
import { MAX_ANSWER_LENGTH } from "./submission.js";

const VERDICT_LABELS = {
  right: "Right",
  close: "Rounded",
  wrong: "Wrong",
  waiting: "Blank",
  error: "Error",
  undecided: "Undecided",
  interrupted: "Stopped",
  manual: "To be marked by hand",
};
const MAX_TYPESET_LENGTH = 10_000; // characters; typesetting runs on the page's thread

const formatPoints = (points) => (points === undefined ? "?" : String(roundPoints(points)));
const getAuthor = (entry) => entry.submission.student.name || entry.fileName;

/**
 * Return the table of points, and the list of the files that were not marked.
 * @param {import("./gradebook.js").Gradebook} gradebook
 * @param {{onSelect: (part, entry) => void, onRemove: (entry) => void}} actions
 */
export function createSummary(gradebook, { onSelect, onRemove }) {
  const createRemoveButton = (entry) => {
    const button = createButton("Remove", () => onRemove(entry));
    button.ariaLabel = `Remove ${entry.fileName}`;
    return button;
  };
  const rejections = gradebook.entries
    .filter((entry) => entry.rejection)
    .map((entry) => {
      const fileName = createElement("strong", {}, entry.fileName);
      const text = ` was not marked. ${entry.rejection} `;
      return createElement("li", {}, fileName, text, createRemoveButton(entry));
    });

  const rows = gradebook.acceptedEntries.map((entry) => {
    const details = [entry.submission.student.id, entry.fileName].filter(Boolean).join(" · ");
    const notes = createElement("small", { className: "live-notes" });
    notes.append(gradebook.listNotes(entry).join("; "));
    const author = [getAuthor(entry), createElement("small", {}, details), notes];
    const points = gradebook.parts.map((part) =>
      createButton(formatPoints(gradebook.getPoints(entry, part)), () => onSelect(part, entry)),
    );
    const cells = [...points, formatPoints(gradebook.getTotal(entry)), createRemoveButton(entry)];
    const header = createElement("th", { scope: "row" }, ...author);
    return createElement("tr", {}, header, ...cells.map((cell) => createElement("td", {}, cell)));
  });
  const headings = ["Student", ...gradebook.parts.map((part) => part.heading), "Total", "File"];
  const headers = headings.map((text) => createElement("th", { scope: "col" }, text));
  const head = createElement("thead", {}, createElement("tr", {}, ...headers));
  const table = createElement("table", {}, head, createElement("tbody", {}, ...rows));
  return [
    createElement("ul", { className: `live-rejections ${NO_MATH}` }, ...rejections),
    createElement("div", { className: `live-gradebook ${NO_MATH}`, hidden: !rows.length }, table),
  ];
}

/** One student's answer to one part, with the field for points by hand. */
export class AnswerView {
  #gradebook;
  #entry;
  #part;
  #verdict = createElement("p", { className: `live-verdict ${NO_MATH}` });
  #field = createElement("input", { type: "number", min: 0, step: "any" });

  /** @param {(points: number | undefined) => void} onPoints */
  constructor(gradebook, entry, part, onPoints) {
    this.#gradebook = gradebook;
    this.#entry = entry;
    this.#part = part;
    this.#field.max = roundPoints(part.maxPoints);
    this.#field.value = gradebook.getManualPoints(entry, part) ?? "";
    this.#field.ariaLabel = `Points of ${getAuthor(entry)}`;
    this.#field.addEventListener("input", () => {
      const hasPoints = this.#field.validity.valid && this.#field.value !== "";
      onPoints(hasPoints ? this.#field.valueAsNumber : undefined);
    });
    this.#field.addEventListener("change", () => this.#field.reportValidity());

    const author = createElement("strong", { className: NO_MATH }, getAuthor(entry));
    const points = createElement("span", {}, this.#field, ` of ${this.#field.max}`);
    const header = createElement("header", {}, author, points);
    const children = [header, this.#createAnswer(), this.#verdict];
    this.element = createElement("div", { className: "live-answer" }, ...children);
    this.update();
  }

  focus() {
    this.#field.focus();
  }

  /** Show the current verdict. */
  update() {
    const mark = this.#entry.marks?.get(this.#part.id);
    const automaticPoints = this.#gradebook.getAutomaticPoints(this.#entry, this.#part);
    this.#field.placeholder = formatPoints(automaticPoints);
    if (!mark) return;
    const lines = [VERDICT_LABELS[mark.verdict]];
    if (mark.hasRunCode) lines[0] += ", computed by the code above";
    const detail = mark.detail.replace(/^(Right|Close|Not yet|Undecided)\n/, "");
    if (mark.verdict !== "right" && mark.verdict !== "waiting") lines.push(detail);
    this.#verdict.dataset.verdict = mark.verdict;
    setContent(this.#verdict, lines.join("\n"));
  }

  #createAnswer() {
    const text = this.#gradebook.getText(this.#entry, this.#part);
    if (!text.trim()) return this.#part.isWritten ? createElement("em", {}, "Blank") : "";
    if (this.#part.isWritten && text.length <= MAX_TYPESET_LENGTH) {
      const preview = createElement("div", { className: "live-preview" });
      renderText(preview, text);
      return preview;
    }
    const properties = { className: NO_MATH, tabIndex: 0 };
    return createElement("pre", properties, truncateText(text, MAX_ANSWER_LENGTH));
  }
}
