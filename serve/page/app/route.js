// Where the user is. It lives in the URL's fragment, so that Back, Forward and reloading work.

/** @typedef {{view?: string, run?: string, tab?: string, job?: string}} Route */

/** @returns {Route & {token?: string}} */
export function currentRoute() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** @param {Route} route */
export function link(route) {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value))}`;
}
