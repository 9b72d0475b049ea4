// A correction is saved as soon as it is made, and the table is merged in without a reload.
import { refresh } from "./live.js";

const result = document.getElementById("result");

// A saved control is replaced, so the focus goes to the one that takes its place.
async function refreshInPlace() {
  const focused = document.activeElement;
  const cell = focused.closest("#results td");
  const controls = () => [...(cell?.querySelectorAll("select, textarea, button") ?? [])];
  const place = controls().indexOf(focused);
  await refresh();
  if (document.activeElement === document.body) controls()[place]?.focus({ preventScroll: true });
}

async function save(form, submitter) {
  const response = await fetch(form.getAttribute("action"), {
    method: "POST",
    body: new FormData(form, submitter),
    headers: { Accept: "application/json" },
  }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (answer?.saved) return refreshInPlace();
  form.reset();
  const control = submitter ?? form.elements.value;
  // The browser's own bubble puts the reason beside the cell.
  control.setCustomValidity(answer?.detail ?? "The correction was not saved. Reload the page and try again.");
  control.reportValidity();
  setTimeout(() => control.setCustomValidity(""), 6000);
}

// A key changes a closed dropdown at once, so a value reached that way waits for Enter or for the focus to leave.
let keyIsDown = false;
let unsaved = null;

function saveChoice() {
  const form = unsaved;
  unsaved = null;
  if (form) save(form);
}

result.addEventListener("change", ({ target }) => {
  if (!target.form?.matches("[data-correction]")) return;
  unsaved = target.form;
  if (!keyIsDown || !target.matches("select")) saveChoice();
});
result.addEventListener("focusout", saveChoice);
for (const type of ["keydown", "keypress"]) {
  result.addEventListener(type, ({ key }) => {
    keyIsDown = key !== "Enter" && key !== "Tab";
    setTimeout(() => (keyIsDown = false));
  });
}
result.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !unsaved) return;
  event.preventDefault();
  saveChoice();
});
result.addEventListener("submit", (event) => {
  if (!event.target.matches("[data-correction]")) return;
  event.preventDefault();
  save(event.target, event.submitter);
});
result.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || !event.target.matches("[data-correction] textarea")) return;
  event.preventDefault();
  event.target.blur(); // This fires `change`, if there was one.
  event.target.focus();
});
