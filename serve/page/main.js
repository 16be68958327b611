// Starts the page: it follows the URL, listens to the server and redraws on every change.

import { applyTheme } from "./app/actions.js";
import { currentRoute, link } from "./app/route.js";
import { onUpdate, state, update } from "./app/state.js";
import { connect, loadView } from "./app/sync.js";
import { useToken } from "./lib/api.js";
import { render } from "./lib/dom.js";
import { oncePerFrame } from "./lib/pacing.js";
import { revealChosenJob } from "./views/job_list.js";
import { pageTitle, shell } from "./views/shell.js";

const TICK_MS = 200;
const AGE_MS = 30_000;

const redraw = oncePerFrame(() => {
  render(document.body, shell());
  revealChosenJob();
  document.title = pageTitle();
});

/** A token is taken out of the address, so that nobody copies it along with a link. */
function followAddress() {
  const { token, ...route } = currentRoute();
  update({ route, filter: route.view === state.route.view ? state.filter : "", traced: null });

  if (token) {
    useToken(token);
    history.replaceState(null, "", link(route));
  }
  if (token || state.connection === "connecting") {
    connect();
  } else {
    loadView();
  }
}

/** @param {KeyboardEvent} event */
function focusSearch(event) {
  const fields = [...document.querySelectorAll("input")].filter((field) => field.type === "search");
  if (event.key === "/" && !(event.target instanceof HTMLInputElement) && fields.length > 0) {
    event.preventDefault();
    fields.at(-1)?.select();
    fields.at(-1)?.focus();
  }
}

applyTheme();
onUpdate(redraw);
addEventListener("hashchange", followAddress);
addEventListener("keydown", focusSearch);
document.addEventListener("visibilitychange", connect);
setInterval(
  () => state.connection === "live" && state.runs?.some((run) => run.state === "running") && redraw(),
  TICK_MS,
);
setInterval(redraw, AGE_MS);
followAddress();
