// Sliders over pre-rendered frames, the badges of illustrations, and fixes for accessibility.
// This is a classic script, not a module, so that it also runs in a page opened from a file.
(() => {
  const SCROLLABLE_SELECTOR =
    "div.math, .cm-wide, .cm-table, pre, .cell_output > .output, .pst-scrollable-table-container";

  const article = document.querySelector("article.bd-article");
  if (!article) return;

  /** Add a range input that shows one of the container's images at a time. */
  function addSlider(container) {
    const frames = [...container.querySelectorAll("img")];
    const valueText = document.createElement("span");
    const slider = document.createElement("input");
    slider.type = "range";
    slider.max = frames.length - 1;
    slider.value = frames.findIndex((frame) => !frame.hidden);
    slider.ariaLabel = container.dataset.label;

    function showSelectedFrame() {
      const selectedFrame = frames[slider.value];
      for (const frame of frames) frame.hidden = frame !== selectedFrame;
      valueText.textContent = selectedFrame.dataset.value;
      slider.ariaValueText = selectedFrame.alt;
    }
    slider.addEventListener("input", showSelectedFrame);
    showSelectedFrame();

    const label = document.createElement("label");
    label.append(container.dataset.label, slider, valueText);
    container.append(label);
  }

  /** Complete the cells' outputs, on load and after a live cell has run. */
  function decorateOutputs() {
    for (const container of article.querySelectorAll(".cm-frames:not(:has(input))")) {
      addSlider(container);
    }
    for (const badge of article.querySelectorAll(
      ".tag_illustration .cm-check:not(.cm-failed) .cm-badge",
    )) {
      badge.textContent = "Illustration";
    }
  }

  /** Let inline formulas wider than their line scroll, and make whatever scrolls focusable. */
  function updateOverflow(blocks) {
    // Measuring an element whose layout is deferred would lay it out.
    const isLaidOut = (element) => element.checkVisibility({ contentVisibilityAuto: true });
    const laidOutBlocks = blocks.filter((block) => [...block.children].some(isLaidOut));
    const findAll = (selector) =>
      laidOutBlocks
        .flatMap((block) =>
          block.matches(selector) ? [block] : [...block.querySelectorAll(selector)],
        )
        .filter(isLaidOut);

    // Each pass reads every width before it writes, so that the page is laid out only once.
    const formulas = findAll("span.math");
    const wideFormulas = new Set(formulas.filter(isWiderThanLine));
    for (const formula of formulas) formula.classList.toggle("cm-wide", wideFormulas.has(formula));

    const elements = findAll(SCROLLABLE_SELECTOR);
    const overflowing = new Set(elements.filter(isOverflowing));
    for (const element of elements) {
      if (overflowing.has(element)) element.tabIndex = 0;
      else element.removeAttribute("tabindex");
    }
  }

  function isOverflowing(box) {
    const isTooTall = box.matches("pre") && box.scrollHeight > box.clientHeight; // a long output
    return isTooTall || box.scrollWidth > box.clientWidth;
  }

  function isWiderThanLine(formula) {
    const lineWidth = formula.closest("p, li, dd, dt, .cm-table, table")?.clientWidth;
    const pieces = [...formula.querySelectorAll(".katex-base, mjx-math")];
    return pieces.some((piece) => piece.offsetWidth > lineWidth);
  }

  decorateOutputs();
  article.addEventListener("condmean:output", decorateOutputs);

  // The build typesets the article. A title in a sidebar may also have a formula.
  if (condmean.settings.math) condmean.typeset(document.body);
  for (const icon of document.querySelectorAll(".fa-solid, .fas")) icon.ariaHidden = true;

  addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    // A block is resized when the window is, or when it is laid out, unfolded or run.
    const blocks = [...article.querySelectorAll("section > :not(section)")].filter(
      (block) => !block.parentElement.closest(".admonition"),
    );
    const observer = new ResizeObserver((entries) => {
      requestAnimationFrame(() => updateOverflow(entries.map((entry) => entry.target)));
    });
    for (const block of blocks) observer.observe(block);
    article.addEventListener("condmean:output", (event) => updateOverflow([event.target]));
    document.fonts.addEventListener("loadingdone", () => updateOverflow(blocks)); // only widths
    for (const button of article.querySelectorAll(".toggle-button")) {
      button.ariaLabel = button.parentElement.textContent.trim();
    }
  });
})();
