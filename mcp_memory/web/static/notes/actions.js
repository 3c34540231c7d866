// How each decision is offered: its label, its key, and the hint under the pointer.

export const ACTIONS = {
  approve: { label: "Approve", key: "a", hint: "Vouch for this note" },
  release: { label: "Release…", key: "a", hint: "Take it out of quarantine, and approve it" },
  renew: { label: "Renew", key: "n", hint: "Confirm that it is true of today's code" },
  edit: { label: "Edit", key: "e", hint: "Change its text, scope, priority or privacy" },
  reject: { label: "Reject", key: "r", hint: "It is wrong. An agent that proposes it again is told so" },
  archive: { label: "Archive", key: "x", hint: "It is no longer needed" },
  restore: { label: "Restore", key: "u", hint: "Put it back in use" },
  undo: { label: "Undo", hint: "Take back the last decision on this note" },
  split: { label: "One by one", key: "g", hint: "Decide on each note of this group separately" },
};

const DECISIONS = {
  approved: "approval",
  rejected: "rejection",
  renewed: "renewal",
  archived: "archiving",
  restored: "restoring",
  edited: "edit",
  promoted: "promotion",
};

export function undoLabel(outcome) {
  return `Undo ${DECISIONS[outcome] ?? "the last decision"}`;
}
