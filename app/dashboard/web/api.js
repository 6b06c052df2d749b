// The JSON API, and the token that opens it.

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** What `about` answered: the version, the sources, and whether changes are refused. */
export const about = { sources: [], read_only: true };

export function keepToken(token) {
  sessionStorage.setItem("token", token.trim());
}

/** Leaves out what is not set, which the API would refuse. An empty key is a key. */
export function defined(parameters) {
  return Object.fromEntries(Object.entries(parameters).filter(([, value]) => value != null));
}

async function call(path, options) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("token")}` };
  let response;
  try {
    response = await fetch(`api/${path}`, { ...options, headers });
  } catch {
    throw new ApiError(0, "Postrider does not answer. Is it still running?");
  }
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw new ApiError(response.status, body.error ?? `HTTP ${response.status}`);
  return body;
}

export function get(path, parameters = {}) {
  return call(`${path}?${new URLSearchParams(defined(parameters))}`);
}

/** A change that reached only some of the sources is a failure. */
export async function post(path, parameters) {
  const result = await call(path, { method: "POST", body: JSON.stringify(defined(parameters)) });
  if (result.errors) {
    const reasons = result.errors.map(({ source, error }) => `${source}: ${error}`).join("; ");
    throw new ApiError(503, `Not every source answered. ${reasons}`);
  }
  return result;
}
