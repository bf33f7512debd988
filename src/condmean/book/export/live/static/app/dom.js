// Helpers for building elements. Strings among the children always become text, never markup.

/** The classes that keep MathJax from reading an element's text as TeX. */
export const NO_MATH = "tex2jax_ignore mathjax_ignore";

/**
 * @param {string} tagName
 * @param {object} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
export function createElement(tagName, properties, ...children) {
  const element = Object.assign(document.createElement(tagName), properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} label
 * @param {() => void} onClick
 */
export function createButton(label, onClick) {
  const button = createElement("button", { type: "button", className: "live-button" }, label);
  button.addEventListener("click", onClick);
  // If the editor lost the focus, a phone's keyboard would close and move the button mid-tap.
  button.addEventListener("mousedown", (event) => event.preventDefault());
  return button;
}

/** Replace the children of `element` if the text differs, so that it is announced only once. */
export function setContent(element, ...children) {
  const content = createElement("span", {}, ...children);
  if (content.textContent !== element.textContent) element.replaceChildren(...content.childNodes);
}

/** Return at most `maxLength` characters of `text`, with a note if that is not all. */
export function truncateText(text, maxLength) {
  return text.length > maxLength ? `${text.slice(0, maxLength)}\n… (the rest is not shown)` : text;
}

/** Return, for example, "1 edit" or "2 edits". */
export function formatCount(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Save `text` as a file in the reader's downloads. */
export function downloadFile(fileName, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  createElement("a", { href, download: fileName }).click();
}
