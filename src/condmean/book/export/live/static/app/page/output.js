// A cell's output area. Its elements have the classes that MyST-NB gives to a built page's.
import { createElement, NO_MATH, truncateText } from "../dom.js";
import { typeset } from "../math.js";
import { VERDICTS } from "../work/store.js";

const MAX_TEXT_LENGTH = 20_000; // characters; many more would freeze the page
const EDITED_FIGURE_ALT = "The figure that the edited code drew";

export class OutputArea {
  #element;
  #bookChildren;
  #figure; // kept when its picture is replaced, for its caption and its anchor
  #bookPictures;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
    this.#bookChildren = [...element.childNodes];
    this.#figure = element.querySelector("figure");
    this.#bookPictures = this.#listPictures();
  }

  get isEmpty() {
    return this.#element.childElementCount === 0;
  }

  /** The verdict of an answer's feedback, such as "right", if there is one. */
  get verdict() {
    const feedback = [...this.#element.querySelectorAll(".cm-feedback")].at(-1);
    return VERDICTS.find((state) => feedback?.classList.contains(`cm-${state}`));
  }

  showBookResult() {
    return this.#replace(this.#bookChildren, this.#bookPictures);
  }

  showElements(...elements) {
    return this.#replace(elements, []);
  }

  /** Show `outputs`, in the notebook format. The book's alt text holds only for its own result. */
  async showOutputs(outputs, isBookResult) {
    const elements = outputs.map(renderOutput);
    const images = elements.filter((element) => element.matches("img"));
    const bookImage = this.#bookChildren.concat(this.#bookPictures).find(isImage);
    if (isBookResult && bookImage) {
      for (const image of images) image.alt = bookImage.alt;
    }
    // A decoded image has its height at once, so the page does not jump.
    await Promise.allSettled(images.map((image) => image.decode()));

    const isPicture = (element) => element.matches("img, :has(> .cm-frames)");
    const pictures = this.#figure ? elements.filter(isPicture) : [];
    const children = elements.filter((element) => !pictures.includes(element));
    if (pictures.length) children.push(this.#figure);
    await this.#replace(children, pictures);
  }

  #listPictures() {
    return [...(this.#figure?.children ?? [])].filter((child) => !child.matches("figcaption"));
  }

  async #replace(children, pictures) {
    for (const picture of this.#listPictures()) picture.remove();
    this.#figure?.prepend(...pictures);
    this.#element.replaceChildren(...children);
    await typeset(this.#element);
    this.#element.dispatchEvent(new Event("condmean:output", { bubbles: true }));
  }
}

function isImage(node) {
  return node.nodeName === "IMG";
}

/** Return an element that shows `text` as it is, cut at MAX_TEXT_LENGTH. */
export function renderPlainText(className, text) {
  const content = truncateText(text.replace(/\n$/, ""), MAX_TEXT_LENGTH);
  const block = createElement("pre", { tabIndex: 0 }, content);
  const highlight = createElement("div", { className: "highlight" }, block);
  const properties = { className: `output ${className} notranslate ${NO_MATH}` };
  return createElement("div", properties, highlight);
}

function renderOutput(output) {
  if (output.output_type === "stream") {
    return renderPlainText(output.name === "stderr" ? "stderr" : "stream", output.text);
  }
  if (output.output_type === "error") {
    return renderPlainText("traceback", output.traceback.join("\n"));
  }
  const { data } = output;
  if (data["text/html"]) {
    return createElement("div", { className: "output text_html", innerHTML: data["text/html"] });
  }
  if (data["image/svg+xml"]) {
    const src = `data:image/svg+xml,${encodeURIComponent(data["image/svg+xml"])}`;
    return createElement("img", { src, alt: EDITED_FIGURE_ALT });
  }
  if (data["text/latex"]) {
    const tex = data["text/latex"].replace(/^\$+|\$+$/g, "");
    return createElement("div", { className: "output text_latex math" }, `\\[${tex}\\]`);
  }
  return renderPlainText("text_plain", data["text/plain"]);
}
