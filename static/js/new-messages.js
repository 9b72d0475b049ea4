// A new message should not wait for the whole page's next update, so the threads are asked for on their own.
import { merge } from "./page.js";

const DELAY = 250;
const main = document.getElementById("main");
const threads = () => document.getElementById("threads");
let newest;

// The page's own update may have been rendered before the newest threads, and arrive after them.
function showNewest() {
  const isNewer = newest?.query === location.search && +newest.threads.dataset.count > +threads().dataset.count;
  if (isNewer) merge(threads(), newest.threads);
}

export async function showNewMessages() {
  const query = location.search;
  const asked = new URLSearchParams(query);
  asked.set("after", threads().dataset.count);
  try {
    const response = await fetch(`${threads().dataset.source}?${asked}`);
    if (response.status !== 200 || response.redirected) return;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    newest = { query, threads: page.getElementById("threads") };
    showNewest();
  } catch {
    // The server is away. The next poll asks again.
  }
}

async function poll() {
  if (main.hasAttribute("data-live") && !document.hidden) await showNewMessages();
  setTimeout(poll, DELAY);
}

main.addEventListener("refreshed", showNewest);
poll();
