// When the focused element leaves the page, as a row does once it is deleted, browsers give the focus to nothing.
// Someone who uses the keyboard or a screen reader would lose their place, so it goes to what now stands there.

/** These never get the focus this way: a second press of Enter would do something that the user has not chosen. */
const CONTROLS = "a, button, input, select, textarea, summary, label";

function focusInstead(element: Element | null | undefined): boolean {
  if (!(element instanceof HTMLElement) || !element.isConnected || element.matches(CONTROLS)) return false;
  if (!element.hasAttribute("tabindex")) {
    element.tabIndex = -1;
    element.dataset.standIn = "";
  }
  element.focus({ preventScroll: true });
  return document.activeElement === element;
}

/** The places to try after a removal: what took its place, what came before it, and what contained it. */
function placesNear({ target, previousSibling }: MutationRecord) {
  const parent = target as Element;
  const before = previousSibling as Element | null;
  return [
    before ? before.nextElementSibling : parent.firstElementChild,
    before,
    parent,
    document.querySelector("main"),
  ];
}

export function keepFocusOnPage() {
  let focused: Node | null = null;
  document.addEventListener("focusin", ({ target }) => {
    focused = target as Node;
  });
  new MutationObserver((records) => {
    if (document.activeElement !== document.body) return;
    const removal = records.find(({ removedNodes }) => [...removedNodes].some((node) => node.contains(focused)));
    if (removal) placesNear(removal).some(focusInstead);
  }).observe(document.body, { childList: true, subtree: true });
}
