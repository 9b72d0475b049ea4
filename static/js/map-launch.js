// Shows how far an import has come, and asks for the form again until a trial has ended.
const POLL = 500;
const form = document.querySelector("form[data-quote]");
const reading = document.getElementById("reading");

// An upload is not in the page that the back button loads, unless the address names it.
addEventListener("click", ({ target }) => {
  if (!target.closest("a") || !form.elements.dataset.value) return;
  const address = new URL(location);
  address.searchParams.set("dataset", form.elements.dataset.value);
  history.replaceState(null, "", address);
});

async function poll() {
  const busy = form.hasAttribute("aria-busy");
  reading.hidden = !(busy && form.elements.upload.files.length);
  if (!reading.hidden) {
    const answer = await fetch(reading.dataset.url).then((response) => response.json(), () => ({}));
    reading.lastChild.textContent = answer.items ? ` ${answer.items.toLocaleString("en")} items read…` : " Uploading…";
  }
  if (!busy && form.querySelector("[data-trial-running]")) form.dispatchEvent(new Event("input"));
  setTimeout(poll, POLL);
}

poll();
