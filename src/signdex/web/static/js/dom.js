// Building elements. Text only ever becomes text nodes, so nothing can be taken for markup.

/** `h("p.note", {title: "x", onclick}, "text", child)`. What is null or false is left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** Leaves equal text alone, so that a live region does not repeat itself. */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Sets CSS properties to shares of the parent, such as `{left: 0.25}`. */
export function place(element, shares) {
  for (const [name, share] of Object.entries(shares)) element.style.setProperty(name, `${100 * share}%`);
  return element;
}

export const narrow = matchMedia("(max-width: 760px)");

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Calls `move(event, first)` while a pointer drags `element`, and `end()` if it did move. */
export function onDrag(element, move, end = () => {}) {
  element.addEventListener("pointerdown", (first) => {
    first.stopPropagation();
    element.setPointerCapture(first.pointerId);
    let moved = false;
    element.onpointermove = (event) => {
      moved ||= Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) > 2;
      if (moved) move(event, first);
    };
    element.onlostpointercapture = () => {
      element.onpointermove = element.onlostpointercapture = null;
      if (moved) end();
    };
  });
}

/** Runs `action` once calls have stopped. `.flush()` runs a waiting call now. */
export function debounced(action, milliseconds) {
  let timer = null;
  const call = () => {
    clearTimeout(timer);
    timer = setTimeout(call.flush, milliseconds);
  };
  call.waiting = () => timer !== null;
  call.flush = () => {
    if (timer === null) return;
    clearTimeout(timer);
    timer = null;
    action();
  };
  return call;
}
