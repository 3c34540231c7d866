// Requests to the server that made this page.

const token = new URLSearchParams(location.search).get("token");

/** The server did not answer at all. */
export class Unreachable extends Error {
  constructor() {
    super("The server has stopped. Run mcp-memory ui again.");
  }
}

export function ask(view, query = {}) {
  return request(`${view}?${new URLSearchParams(query)}`, { method: "GET" });
}

export function send(action, body) {
  return request(action, { method: "POST", body: JSON.stringify(body) });
}

/** Makes an `ask` for one part of the page. It gives null, and no error, once a later one has been made. */
export function latestOnly() {
  let latest = 0;
  return async (view, query) => {
    const own = ++latest;
    try {
      const data = await ask(view, query);
      return own === latest ? data : null;
    } catch (error) {
      if (own === latest) throw error;
      return null;
    }
  };
}

async function request(path, options) {
  const response = await fetch(`/api/${path}`, { ...options, headers: { "X-Token": token } }).catch(() => {
    throw new Unreachable();
  });
  const data = await response.json().catch(() => ({ error: "The server met a fault. Its terminal shows the cause." }));
  if (response.ok) return data;
  const cause = { isBadInput: response.status === 400, isRefusal: response.status === 409 };
  throw Object.assign(new Error(data.error), cause);
}
