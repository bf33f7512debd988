// A page keeps changing after its load event, and a click is lost if its target moves under it.
// The fixture that injects this script substitutes a number for the timeout's name.
window.settled = async () => {
  const REQUIRED_STABLE_FRAMES = 3; // theme.js takes two frames to respond to a resize
  let previousHeight;

  function hasElement(selector) {
    return document.querySelector(selector) !== null;
  }

  function hasHeightChanged() {
    const height = document.body.offsetHeight;
    const hasChanged = height !== previousHeight;
    previousHeight = height;
    return hasChanged;
  }

  function listPendingWork() {
    const hasLiveCells = location.protocol !== "file:" && hasElement("script[data-page]");
    const isPending = {
      cells: hasLiveCells && !hasElement("html[data-live-loaded]"),
      fonts: document.fonts.status !== "loaded",
      animations: document.getAnimations().some(({ playState }) => playState === "running"),
      layout: hasHeightChanged(),
    };
    return Object.keys(isPending).filter((name) => isPending[name]);
  }

  await window.MathJax?.startup?.promise;
  const deadline = performance.now() + BROWSER_TIMEOUT_MS;
  let stableFrameCount = 0;
  while (stableFrameCount < REQUIRED_STABLE_FRAMES) {
    await new Promise(requestAnimationFrame);
    const pendingWork = listPendingWork();
    stableFrameCount = pendingWork.length === 0 ? stableFrameCount + 1 : 0;
    if (performance.now() > deadline) throw new Error(`The page has not settled: ${pendingWork}`);
  }
};
