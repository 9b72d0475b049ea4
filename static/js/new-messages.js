// A new message should not wait for the whole page's next update, so new ones are asked for on their own.
const DELAY = 200;
const main = document.getElementById("main");
const threads = () => document.getElementById("threads");
let arrivals = [];

// The page's own update may have been rendered before an arrival, and come after it. Then it is added again.
function showArrivals() {
  for (const { query, fresh } of arrivals) {
    if (query !== location.search || +fresh.dataset.count <= +threads().dataset.count) continue;
    for (const thread of [...fresh.cloneNode(true).children]) {
      const known = document.getElementById(thread.id);
      if (known) known.append(...[...thread.children].filter((message) => !document.getElementById(message.id)));
      else threads().append(thread);
    }
    threads().dataset.count = fresh.dataset.count;
  }
}

export async function showNewMessages() {
  const query = location.search;
  try {
    const response = await fetch(`${threads().dataset.source}${threads().dataset.count}/${query}`);
    if (response.status !== 200 || response.redirected) return;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    arrivals.push({ query, fresh: page.getElementById("threads") });
    showArrivals();
  } catch {
    // The server is away. The next poll asks again.
  }
}

async function poll() {
  if (main.hasAttribute("data-live") && !document.hidden) await showNewMessages();
  setTimeout(poll, DELAY);
}

main.addEventListener("refreshed", () => {
  arrivals = arrivals.filter(({ fresh }) => +fresh.dataset.count > +threads().dataset.count);
  showArrivals();
});
poll();
