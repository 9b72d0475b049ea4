// What is wrong with the page as it is shown now. It needs axe-core.
async ({ everyRule, passed }) => {
  while (document.querySelector("[aria-busy=true], #swagger-ui:not(:has(.opblock-tag))")) {
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  await new Promise(requestAnimationFrame); // Scripts hear of a change of view in the next frame.
  // Ending a transition of an inherited colour can start one in a child.
  const transitions = () => document.getAnimations().filter((animation) => animation instanceof CSSTransition);
  for (let left; (left = transitions()).length; ) left.forEach((transition) => transition.finish());

  // Contrast is most of axe's work, and follows from a text's colour, its size and what lies behind it. So axe
  // measures only the looks that have not passed on an earlier page.
  const behind = (element) => {
    if (!element) return "";
    const { backgroundColor, opacity } = getComputedStyle(element);
    const layer = backgroundColor === "rgba(0, 0, 0, 0)" && opacity === "1" ? "" : `${backgroundColor} ${opacity} `;
    return layer + behind(element.parentElement);
  };
  const look = (element) => {
    const { color, fontSize, fontWeight } = getComputedStyle(element);
    return `${color} ${fontSize} ${fontWeight} on ${behind(element)}`;
  };
  const hasText = (element) =>
    element.matches("input:not([type=checkbox], [type=radio]), select, textarea") ||
    [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  const known = new Set(passed.split("\n"));
  let measures = false;
  for (const element of document.body.querySelectorAll("*")) {
    const isNew = hasText(element) && element.checkVisibility() && !known.has(look(element));
    measures = element.toggleAttribute("data-measure", isNew) || measures;
  }
  axe.configure({ rules: [{ id: "color-contrast", selector: "[data-measure]" }] });

  const rules = everyRule
    ? { rules: { "color-contrast": { enabled: measures }, region: { enabled: false } } } // Region is slow, and never serious.
    : { runOnly: ["link-in-text-block", "scrollable-region-focusable", ...(measures ? ["color-contrast"] : [])] };
  const { violations, passes } = await axe.run({ ...rules, selectors: false, elementRef: true });

  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  const faults = serious.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
  const measured = passes.find(({ id }) => id === "color-contrast")?.nodes.filter(({ any }) => any[0].data?.contrastRatio);
  const root = document.documentElement;
  return {
    faults: root.scrollWidth > root.clientWidth ? [...faults, "it scrolls sideways"] : faults,
    passed: measured?.map(({ element }) => look(element)) ?? [],
  };
}
