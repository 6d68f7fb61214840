// Calls to the server. Addresses are relative, so the console also works under a proxy's prefix.

const KEY = "askroute-admin-key";

export const hasKey = () => sessionStorage.getItem(KEY) !== null;
export const setKey = (key) => sessionStorage.setItem(KEY, key);

export function signOut() {
  sessionStorage.removeItem(KEY);
  dispatchEvent(new Event("signedout"));
}

/** A query string without the empty values. A list repeats its name. */
export function queryString(values = {}) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  const text = new URLSearchParams(pairs.filter(([, value]) => value)).toString();
  return text && `?${text}`;
}

/** The response to a request; throws an Error that carries the server's message and `status`. */
export async function request(method, path, { query, body, file } = {}) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem(KEY)}` };
  if (body) headers["Content-Type"] = "application/json";
  const response = await fetch(`v1/${path}${queryString(query)}`, {
    method,
    headers,
    body: file ?? JSON.stringify(body),
  }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  // A proxy's error page is not JSON.
  const failure = await response.json().catch(() => null);
  const message = failure?.error?.message ?? `The server replied with status ${response.status}.`;
  if (response.status === 401) signOut();
  throw Object.assign(new Error(message), { status: response.status });
}

export const get = async (path, query) => (await request("GET", path, { query })).json();

export const send = async (method, path, options) => (await request(method, path, options)).json();

/** Like `send`, for a call that changes the archive. */
export async function change(method, path, options) {
  const result = await send(method, path, options);
  dispatchEvent(new Event("archivechanged"));
  return result;
}
