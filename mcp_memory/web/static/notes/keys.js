// Keys that act on the page, as opposed to those that type or belong to the browser.

/** `actionFor(event)` gives what the key should do, if anything. Returns a function that stops listening. */
export function onKey(actionFor) {
  function listener(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const isInForm = event.target.closest?.("form, input, textarea, select");
    if (isInForm && event.key !== "Escape") return;
    const act = actionFor(event);
    if (!act) return;
    event.preventDefault();
    act();
  }
  addEventListener("keydown", listener);
  return () => removeEventListener("keydown", listener);
}
