// Posting to a channel without leaving the page, so that nothing half-typed is lost.
import { refresh } from "./live.js";
import { completeMentions } from "./mentions.js";
import { showNewMessages } from "./new-messages.js";

const main = document.getElementById("main");
const composer = document.getElementById("composer");
let problem = "";
let sending = false;

function showProblem() {
  document.getElementById("composer-problem").textContent = problem;
}

async function send() {
  const draft = composer.elements.text;
  const sent = draft.value;
  if (sending || !sent.trim()) return;
  sending = true;
  try {
    const options = { method: "POST", body: new FormData(composer), headers: { Accept: "application/json" } };
    const answer = await (await fetch(composer.action, options)).json();
    problem = answer.problem ?? "";
    if (answer.id) {
      // Whatever was typed while the message was on its way stays.
      if (draft.value.startsWith(sent)) draft.value = draft.value.slice(sent.length);
      const url = new URL(location);
      for (const name of ["reply", "upto"]) url.searchParams.delete(name);
      history.replaceState(null, "", url);
      showNewMessages().then(() => {
        document.getElementById(`m${answer.id}`)?.scrollIntoView({ block: "nearest" });
        refresh();
      });
    }
  } catch {
    problem = "The server did not confirm the message. See whether it shows above before you send it again.";
  }
  sending = false;
  showProblem();
}

if (composer) {
  const draft = composer.elements.text;
  completeMentions(draft, document.getElementById("suggestions"));
  draft.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.defaultPrevented) return;
    event.preventDefault();
    send();
  });
  main.addEventListener("refreshed", showProblem);
  main.addEventListener("click", (event) => event.target.closest("a.answer") && draft.focus({ preventScroll: true }));
  main.addEventListener("submit", (event) => {
    const form = event.target;
    if (form === composer) send();
    else if (form.matches("[data-in-place], #stop-all")) {
      fetch(form.action, { method: "POST", body: new FormData(form), redirect: "manual" }).then(() => refresh());
    } else return;
    event.preventDefault();
  });
}
