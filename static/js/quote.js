// The launch form asks for a new quote as it changes, and merges in every `data-refresh` part of the answer.
import { fetchPage, merge } from "./page.js";

const TYPING_PAUSE = 250;
const form = document.querySelector("form[data-quote]");
let latest = 0;
let timer;

async function requote() {
  const mine = ++latest;
  form.setAttribute("aria-busy", "true");
  try {
    const page = await fetchPage(form.action, { method: "POST", body: new FormData(form) });
    if (mine !== latest) return;
    for (const part of form.querySelectorAll("[data-refresh]")) {
      const fresh = page.getElementById(part.id);
      if (fresh) merge(part, fresh, { keepInput: false });
    }
    // The server has stored the file and chosen it in a list, so it need not be sent again.
    for (const group of form.querySelectorAll("[data-one-of]")) {
      if (group.querySelector("select")?.value) group.querySelectorAll("[type=file]").forEach((file) => (file.value = ""));
    }
  } catch (error) {
    if (mine === latest) document.getElementById("quote").textContent = `No quote: ${error.message}`;
  }
  if (mine === latest) form.removeAttribute("aria-busy");
}

form.addEventListener("input", ({ target }) => {
  // Of the sources in a `data-one-of` group, the one touched last is meant. Typed text is never erased.
  if (target.matches("[type=file], select, textarea") && target.value) {
    for (const other of target.closest("[data-one-of]")?.querySelectorAll("[type=file], select") ?? []) {
      if (other !== target) other.value = "";
    }
  }
  latest++;
  clearTimeout(timer);
  timer = setTimeout(requote, target.matches("[type=file], select, [type=checkbox]") ? 0 : TYPING_PAUSE);
});

addEventListener("pageshow", () => {
  // A page that is shown again, as after the back button, is a new launch and not a repeated click.
  form.elements.launch_key.value = [...crypto.getRandomValues(new Uint32Array(2))].map((n) => n.toString(36)).join("");
  if (!document.querySelector("#quote [role=alert]")) requote();
});
