// Audits a page with axe-core, which must be loaded. axe-core's time grows with the number of
// elements, so repeated ones are removed first. The page is unusable afterwards.
// Colours are audited on one element of each appearance that is not among `passedAppearances`.
async (passedAppearances) => {
  const THEMES = ["light", "dark"];
  const COLOUR_RULES = ["color-contrast", "link-in-text-block"];
  const TEXT_PROPERTIES = [
    "color",
    "-webkit-text-fill-color",
    "font-size",
    "font-weight",
    "text-shadow",
  ];
  const LINK_PROPERTIES = [
    ...TEXT_PROPERTIES,
    "border-bottom",
    "display",
    "font-family",
    "font-style",
    "outline-style",
    "text-decoration",
  ];
  const LAYER_PROPERTIES = [
    "background-color",
    "background-image",
    "filter",
    "mix-blend-mode",
    "opacity",
  ];
  const TRANSPARENT_LAYER = "rgba(0, 0, 0, 0) none none normal 1";
  const BLOCKS = "p, li, tr, td, dt, dd, figure, figcaption, div, section";
  const NAMED_BY_CONTENT = "a, button, caption, h1, h2, h3, h4, h5, h6, label, summary, th";
  const undecidedElements = []; // axe-core could not judge their colours

  /** Replace KaTeX's markup, most of a page's elements, by empty boxes of the same size. */
  function removeFormulaMarkup() {
    const formulas = [...document.querySelectorAll(".katex")].slice(1); // the first stays whole
    const boxes = [];
    for (const formula of formulas) {
      const isInline = !formula.closest(".katex-display, .cm-wide");
      const hasOneLine = formula.getClientRects().length <= 1;
      const isName = formula.closest(NAMED_BY_CONTENT) !== null;
      if (isInline && hasOneLine && !isName) boxes.push(formula);
      else boxes.push(...formula.querySelectorAll(".katex-base"));
    }
    const rectangles = boxes.map((box) => box.getBoundingClientRect());
    for (const [index, box] of boxes.entries()) {
      const { width, height } = rectangles[index];
      box.style.cssText = `display: inline-block; width: ${width}px; height: ${height}px`;
      box.replaceChildren();
    }
    for (const formula of formulas) {
      const mathml = formula.querySelector("math");
      mathml?.replaceChildren(mathml.textContent);
    }
  }

  /** Replace highlighted tokens by their text, except the first of each style. */
  function removeRepeatedTokens() {
    const seenStyles = new Set();
    for (const token of document.querySelectorAll(":is(pre, .cm-line) > span[class]")) {
      if (token.childElementCount > 0) continue;
      const container = token.closest(".cell, .highlight, .cm-editor");
      const style = `${token.className} ${container?.className}`;
      if (seenStyles.has(style)) token.replaceWith(token.textContent);
      seenStyles.add(style);
    }
    document.body.normalize();
  }

  function getOwnText(element) {
    const textNodes = [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE);
    return textNodes.map((node) => node.data.trim()).join("");
  }

  function describeStyle(element, properties) {
    const style = getComputedStyle(element);
    return properties.map((name) => style.getPropertyValue(name)).join(" ");
  }

  /** Describe every layer that is painted behind an element's text. */
  function describeBackdrop(element, cache) {
    if (element === null) return "";
    return cache.getOrInsertComputed(element, () => {
      let backdrop = describeBackdrop(element.parentElement, cache);
      const layer = describeStyle(element, LAYER_PROPERTIES);
      if (layer !== TRANSPARENT_LAYER) backdrop += ` ${layer}`;
      const mayOverlapOthers = /absolute|fixed|sticky/.test(getComputedStyle(element).position);
      if (mayOverlapOthers) backdrop += ` ${element.className}`;
      return backdrop;
    });
  }

  /** Describe what decides whether a link stands out from the text around it. */
  function describeLink(link) {
    const block = link.closest(BLOCKS) ?? document.body;
    const linkText = [...block.querySelectorAll("a")].map((other) => other.textContent).join("");
    const isInText = block.textContent.trim().length > 2 * linkText.length; // as axe-core decides
    const styles = [link, block].map((element) => describeStyle(element, LINK_PROPERTIES));
    return `${block.tagName} ${isInText} ${styles}`;
  }

  /** Map each computed appearance of text in the present theme to one visible element. */
  function selectColourSamples() {
    const samples = new Map();
    const backdrops = new Map();
    for (const element of document.body.querySelectorAll("*")) {
      const text = getOwnText(element);
      const hasText = text !== "" || element.matches("input, select, textarea");
      if (!hasText || !element.checkVisibility()) continue;
      const link = element.closest("a");
      const appearance = [
        element.tagName,
        element.className,
        describeStyle(element, TEXT_PROPERTIES),
        describeBackdrop(element, backdrops),
        link && describeLink(link),
        /\w\w/.test(text), // axe-core reports no violation for one character or for punctuation
      ].join("|");
      if (!samples.has(appearance)) samples.set(appearance, element);
    }
    return samples;
  }

  function removeBlocksWithout(samples) {
    const keptElements = new Set();
    for (const sample of samples) {
      for (let ancestor = sample; ancestor; ancestor = ancestor.parentElement) {
        keptElements.add(ancestor);
      }
    }
    for (const block of document.body.querySelectorAll(BLOCKS)) {
      const isInEditor = block.closest(".cm-editor") !== null; // removing a line would be an edit
      if (!keptElements.has(block) && !isInEditor) block.remove();
    }
  }

  function setTheme(theme) {
    document.documentElement.dataset.theme = theme;
    for (const transition of document.getAnimations()) transition.finish();
  }

  async function listSeriousViolations(context, options) {
    const allOptions = {
      ...options,
      preload: false,
      elementRef: true,
      resultTypes: ["violations", "incomplete"],
      selectors: false,
    };
    const { violations, incomplete } = await axe.run(context, allOptions);
    for (const { id, nodes } of incomplete) {
      if (COLOUR_RULES.includes(id)) undecidedElements.push(...nodes.map((node) => node.element));
    }
    const { theme } = document.documentElement.dataset;
    return violations
      .filter(({ impact }) => ["serious", "critical"].includes(impact))
      .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${theme} ${id}: ${html.slice(0, 160)}`));
  }

  delete document.documentElement.dataset.lazyLayout; // a deferred block has only an estimated size
  setTheme("light");
  await settled();
  removeFormulaMarkup();
  removeRepeatedTokens();
  await settled();
  // The rule "region" is slow, and its impact is only moderate.
  const disabledRules = [...COLOUR_RULES, "region"].map((rule) => [rule, { enabled: false }]);
  const violations = await listSeriousViolations(document, {
    rules: Object.fromEntries(disabledRules),
  });

  const samples = new Map();
  for (const theme of THEMES) {
    setTheme(theme);
    for (const [appearance, sample] of selectColourSamples()) {
      samples.set(`${theme} ${appearance}`, sample);
    }
  }
  for (const appearance of passedAppearances) samples.delete(appearance);
  if (samples.size > 0) {
    removeBlocksWithout(samples.values());
    for (const theme of THEMES.toReversed()) {
      setTheme(theme);
      violations.push(...(await listSeriousViolations(document, { runOnly: COLOUR_RULES })));
    }
  }
  for (const [appearance, sample] of samples) {
    if (undecidedElements.some((element) => element.contains(sample))) samples.delete(appearance);
  }
  return { violations, appearances: [...samples.keys()] };
};
