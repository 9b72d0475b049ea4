// Offers the roster's handles while a mention is being typed. Arrows choose, Enter or Tab accepts, Escape closes.

export function completeMentions(box, list) {
  let chosen = 0;
  let dismissed = false;
  const typed = () => /(?<![\w@/])@([\w-]*)$/.exec(box.value.slice(0, box.selectionStart))?.[1].toLowerCase();

  function matches() {
    const prefix = typed();
    if (prefix === undefined || dismissed || document.activeElement !== box) return [];
    const agents = [...document.querySelectorAll("#roster [data-handle]")].map((row) => row.dataset);
    return agents.filter(({ handle }) => handle.startsWith(prefix));
  }

  function show() {
    const options = matches().map(({ handle, role }, index) => {
      const option = Object.assign(document.createElement("li"), { id: `suggestion-${handle}`, role: "option" });
      option.textContent = `@${handle} · ${role}`;
      option.dataset.suggests = handle;
      option.ariaSelected = String(index === chosen);
      return option;
    });
    list.replaceChildren(...options);
    list.hidden = !options.length;
    if (options[chosen]) box.setAttribute("aria-activedescendant", options[chosen].id);
    else box.removeAttribute("aria-activedescendant");
  }

  function accept(handle) {
    box.setRangeText(`${handle} `, box.selectionStart - typed().length, box.selectionStart, "end");
    show();
  }

  box.addEventListener("keydown", (event) => {
    const found = matches();
    if (!found.length || event.isComposing) return;
    if (event.key === "ArrowDown") chosen = (chosen + 1) % found.length;
    else if (event.key === "ArrowUp") chosen = (chosen + found.length - 1) % found.length;
    else if (event.key === "Escape") dismissed = true;
    else if (["Enter", "Tab"].includes(event.key)) accept((found[chosen] ?? found[0]).handle);
    else return;
    event.preventDefault();
    show();
  });
  box.addEventListener("input", () => {
    chosen = 0;
    dismissed = false;
    show();
  });
  for (const name of ["blur", "click", "keyup"]) box.addEventListener(name, show);
  list.addEventListener("mousedown", (event) => {
    event.preventDefault(); // The box keeps its focus.
    if (event.target.dataset.suggests) accept(event.target.dataset.suggests);
  });
  // A live update empties the list, since the server's page has none.
  document.getElementById("main").addEventListener("refreshed", show);
}
