// The rules and the ranking name the recipe's fields, so they are fetched again when a field changes.
import { fetchPage, merge } from "./page.js";

const form = document.getElementById("recipe");
let latest = 0;

document.getElementById("fields").addEventListener("change", async () => {
  const mine = ++latest;
  const body = new FormData(form);
  body.delete("examples_file");
  const page = await fetchPage(form.getAttribute("action"), { method: "POST", body }).catch(() => null);
  if (!page || mine !== latest) return;
  for (const part of form.querySelectorAll("[data-follows-fields]")) merge(part, page.getElementById(part.id));
});
