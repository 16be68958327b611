// Calls to the server, with the token.

const TOKEN_KEY = "assay-token";

export class ApiError extends Error {
  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof ApiError ? error.message : "The server does not answer.";
}

/**
 * It is kept for this tab alone, since another program may listen on this port tomorrow.
 * @param {string} token
 */
export function useToken(token) {
  sessionStorage.setItem(TOKEN_KEY, token.trim().replace(/[^ -~]/g, "?"));
}

/**
 * @param {string} path
 * @param {RequestInit} options
 */
async function call(path, options) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem(TOKEN_KEY)}`, "Content-Type": "application/json" };
  const reply = await fetch(`/api${path}`, { ...options, headers });
  if (!reply.ok) {
    const { error } = await reply.json();
    throw new ApiError(error.code, error.message);
  }
  return reply;
}

/**
 * @param {string} path
 * @param {Record<string, string | number>} query
 */
export async function get(path, query = {}) {
  const search = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]));
  return (await call(search.size > 0 ? `${path}?${search}` : path, {})).json();
}

/**
 * @param {string} path
 * @param {object} [body]
 */
export async function post(path, body) {
  const reply = await call(path, { method: "POST", body: JSON.stringify(body) });
  return reply.status === 204 ? null : reply.json();
}

/**
 * Server-sent events, which `EventSource` cannot fetch with a token. The first one is "open".
 * @param {string} path
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<{name: string, data?: any}>}
 */
export async function* events(path, signal) {
  const body = /** @type {ReadableStream} */ ((await call(path, { signal })).body);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  yield { name: "open" };

  let rest = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const blocks = (rest + piece.value).split("\n\n");
    rest = blocks.pop() ?? "";
    for (const [, name, data] of blocks.map((block) => /^event: (\w+)\ndata: (.*)$/s.exec(block) ?? [])) {
      if (name) {
        yield { name, data: JSON.parse(data) };
      }
    }
  }
}
