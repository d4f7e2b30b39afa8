// Requests to the server. The token is part of the page's path, so every relative address carries it.

/** @typedef {Record<string, string | number | boolean>} Query */

/** The server's refusal, with what to try next. */
export class Refusal extends Error {
  /** @param {{error: string, cure: string}} reply */
  constructor({ error, cure }) {
    super(error);
    this.cure = cure;
  }
}

/**
 * @param {string} path such as "api/runs"
 * @param {Query} query
 */
export function address(path, query = {}) {
  return `${path}?${new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]))}`;
}

/**
 * Throws Refusal, or another error when the server is gone.
 * @param {string} path
 * @param {Query} query
 * @param {RequestInit} options
 */
export async function request(path, query = {}, options = {}) {
  const response = await fetch(address(path, query), options);
  if (response.status === 400) throw new Refusal(await response.json());
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * @param {string} path
 * @param {Query} query
 * @returns {Promise<any>} the reply's JSON
 */
export async function get(path, query = {}) {
  return (await request(path, query)).json();
}

/**
 * @param {string} path
 * @param {Query} query
 * @returns {Promise<any>} the reply's JSON
 */
export async function post(path, query = {}) {
  return (await request(path, query, { method: "POST" })).json();
}
