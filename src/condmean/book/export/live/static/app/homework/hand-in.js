// The end of an assignment's page: the student's name, and the button that saves one file.
import { createButton, createElement, downloadFile, formatCount, NO_MATH } from "../dom.js";
import { formatStudent, parseStudent, STUDENT_ID, serializeSubmission } from "./submission.js";

export class HandIn {
  id = STUDENT_ID;
  #context;
  #nameField = createElement("input", { type: "text", required: true, autocomplete: "name" });
  #idField = createElement("input", { type: "text", spellcheck: false });
  #message = createElement("p", { className: NO_MATH, role: "status" });

  /**
   * @param {HTMLElement} element
   * @param {Array<{ids: string[], textId: string | null}>} exercises
   * @param {import("../page/cell.js").PageContext} context
   */
  constructor(element, exercises, context) {
    this.#context = context;
    const explanation =
      "Save your answers as one file, and submit it as your course asks. This page sends nothing.";
    element.replaceChildren(
      createElement("h2", {}, "Hand in"),
      createElement("p", {}, explanation),
      createElement("label", {}, "Name", this.#nameField),
      createElement("label", {}, "Student ID, if you have one", this.#idField),
      createButton("Save my answers", () => this.#saveFile(exercises)),
      this.#message,
    );
    element.addEventListener("input", () => {
      context.store.update(context.pageName, this.id, { text: formatStudent(this.#student) });
    });
  }

  /** Take the name from the store. */
  load() {
    const { name, id } = parseStudent(this.#getText(this.id));
    this.#nameField.value = name;
    this.#idField.value = id;
  }

  get #student() {
    return { name: this.#nameField.value.trim(), id: this.#idField.value.trim() };
  }

  #getText(id) {
    return this.#context.store.get(this.#context.pageName, id).text ?? "";
  }

  #saveFile(exercises) {
    const { store, pageName } = this.#context;
    const student = this.#student;
    this.#nameField.value = student.name;
    if (!this.#nameField.reportValidity()) return;

    const assignment = JSON.parse(document.querySelector("script.live-assignment").textContent);
    const cells = Array.from(store.getTexts(pageName), ([id, text]) => ({ id, text }));
    const answers = cells.filter(({ id }) => id !== this.id);
    const author = student.name.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").slice(0, 60);
    const fileName = `${assignment.name}-${author}.json`;
    downloadFile(fileName, serializeSubmission(assignment, student, answers), "application/json");

    const ids = [...new Set(exercises.flatMap(({ ids, textId }) => ids.concat(textId ?? [])))];
    const blankCount = ids.filter((id) => !this.#getText(id).trim()).length;
    const blanks = `${formatCount(blankCount, "answer")} of ${ids.length} left blank.`;
    const summary = blankCount ? blanks : "No answer is blank.";
    this.#message.textContent = `Saved ${fileName}. ${summary} If you change an answer, save again.`;
  }
}
