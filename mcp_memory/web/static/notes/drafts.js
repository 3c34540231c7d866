// What was typed into a note's forms and not yet saved. The browser keeps it for a week.

const PREFIX = "mcp-memory-draft ";
const KEPT_MILLISECONDS = 7 * 24 * 60 * 60 * 1000;

const unstored = new Map(); // for a browser whose storage is full or switched off

function keyOf(id, form) {
  return `${PREFIX}${id} ${form}`;
}

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function read(key) {
  return unstored.get(key) ?? withStorage((storage) => JSON.parse(storage.getItem(key)));
}

function remove(key) {
  unstored.delete(key);
  withStorage((storage) => storage.removeItem(key));
}

/** `{ values, version }`: the fields that were changed, and the version of the note that they were typed over. */
export function draftOf(id, form) {
  return read(keyOf(id, form));
}

export function keepDraft(id, form, { values, version }) {
  const key = keyOf(id, form);
  remove(key);
  if (Object.keys(values).length === 0) return;
  const draft = { values, version, at: Date.now() };
  withStorage((storage) => storage.setItem(key, JSON.stringify(draft)));
  if (!read(key)) unstored.set(key, draft);
}

export function dropDraft(id, form) {
  remove(keyOf(id, form));
}

/** All of a note's drafts, for a person to copy. */
export function draftAsText(id) {
  const values = { ...draftOf(id, "edit")?.values, ...draftOf(id, "reject")?.values };
  return Object.entries(values).map(([name, value]) => `${name}:\n${value}`).join("\n\n");
}

for (const key of withStorage(Object.keys) ?? []) {
  if (key.startsWith(PREFIX) && Date.now() - read(key)?.at > KEPT_MILLISECONDS) remove(key);
}
