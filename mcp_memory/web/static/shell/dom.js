// Everything from the repository goes in through text nodes. Nothing here parses HTML.

/** Children may be nested in lists. Those that are false, null or empty are left out. */
export function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  fill(node, children);
  return node;
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

export function dim(tag, ...children) {
  return make(tag, { className: "dim" }, children);
}

export function button(label, onclick, key, className = "") {
  return make("button", { type: "button", onclick, className }, label, key && make("kbd", {}, key));
}

/** A heading with its children, or nothing if there are none. */
export function part(heading, children) {
  return children.length > 0 && [make("h3", {}, heading), children];
}

/** The product's messages set commands between backticks. */
export function withCode(text) {
  return text.split(/`([^`]+)`/).map((piece, position) => (position % 2 ? make("code", {}, piece) : piece));
}

export function quoted(notes) {
  return notes.map((note) => `“${note.title}”`).join(", ");
}

export function number(value) {
  return value.toLocaleString("en");
}

export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}
