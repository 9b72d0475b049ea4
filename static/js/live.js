// A <main data-live="MILLISECONDS"> is fetched again until it stops saying so. A link with `data-stay` changes the URL
// and the content without a reload; if it names an element, that element is brought into view and gets the focus.
import { fetchPage, merge } from "./page.js";

const FIRST_DELAY = 150;
const LONGEST_DELAY = 5000;
// A server that is slow to answer is asked less often, so that open pages never take all of it.
const RESTS = 7;
const main = document.getElementById("main");
let latest = 0;
let timer;
let delay = FIRST_DELAY;

export async function refresh() {
  clearTimeout(timer);
  const mine = ++latest;
  const began = performance.now();
  try {
    const page = await fetchPage(location.href);
    const took = performance.now() - began;
    if (mine !== latest) return;
    merge(main, page.getElementById("main"));
    main.dispatchEvent(new Event("refreshed"));
    delay = Math.min(1.5 * delay, Number(main.dataset.live ?? FIRST_DELAY));
    schedule(Math.min(Math.max(delay, RESTS * took), LONGEST_DELAY));
  } catch {
    if (mine === latest) schedule(LONGEST_DELAY);
  }
}

function schedule(wait) {
  if (main.hasAttribute("data-live") && !document.hidden) timer = setTimeout(refresh, wait);
}

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-stay]");
  if (!link || event.metaKey || event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  const target = link.dataset.stay;
  history.pushState(null, "", link.href);
  await refresh();
  const element = target && document.getElementById(target);
  if (!element) return;
  element.scrollIntoView({ block: "nearest" });
  element.focus({ preventScroll: true });
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && document.getElementById("close-span")?.click());
addEventListener("popstate", () => refresh());
document.addEventListener("visibilitychange", () => !document.hidden && main.hasAttribute("data-live") && refresh());

if (new URLSearchParams(location.search).has("span")) document.getElementById("span")?.scrollIntoView({ block: "nearest" });
schedule(FIRST_DELAY);
