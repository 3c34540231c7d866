// A note's text: its Markdown, drawn from the tree that the server made, or its source.

import { button, dim, fill, make } from "../shell/dom.js";
import { highlighted } from "./lines.js";

const PLAIN_TAGS = new Set(
  "p h5 blockquote ul ol li hr br em strong code pre small table thead tbody tr th td".split(" "),
);
const WEB_ADDRESS = /^https?:\/\//i;

/** Takes `symptom`, `content` and `rendered`, which is null if rendering would hide some of the text. */
export function noteText({ symptom, content, rendered }, className = "") {
  const text = make("div", { className: `markdown ${className}` });
  const control = showIn(text, content, rendered);
  const error = symptom && [dim("p", "Symptom"), make("pre", {}, symptom)];
  return make("div", { className: "note-text" }, text, control, error);
}

/** Fills `text`, and gives what belongs below it. */
function showIn(text, content, rendered) {
  const source = make("pre", { className: "source" }, content);
  if (!rendered) {
    fill(text, source);
    return dim("p", "This is the source, since rendering would hide some of it.");
  }
  const elements = rendered.map(drawn);
  fill(text, elements);
  const hasMarkup = withoutSpaces(text.textContent) !== withoutSpaces(content);
  return hasMarkup && sourceSwitch(text, source, elements);
}

function withoutSpaces(text) {
  return text.replace(/\s/g, "");
}

function sourceSwitch(text, source, elements) {
  const control = button("Source", () => show(!text.contains(source)), null, "small");
  const show = (isSource) => {
    fill(text, isSource ? source : elements);
    control.ariaPressed = String(isSource);
  };
  show(false);
  return control;
}

function drawn(node) {
  if (typeof node === "string") return node;
  const children = node.children.map(drawn);
  if (node.tag === "a") return link(children.join(""));
  if (node.tag === "span") return highlighted(children, node.kind);
  if (!PLAIN_TAGS.has(node.tag)) return children;
  const element = make(node.tag, {}, children);
  if ("value" in node) element.value = node.value;
  return element;
}

function link(address) {
  if (!WEB_ADDRESS.test(address)) return address;
  return make("a", { href: address, target: "_blank", rel: "noopener noreferrer" }, address);
}
