// Fetching a page and merging part of it into this one, keeping focus, scroll, open folds and half-typed text.

export async function fetchPage(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  if (new URL(response.url).pathname !== new URL(url, location).pathname) {
    location.assign(response.url);
    throw new Error("You have been signed out.");
  }
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// `keepInput` leaves form controls as the person has them; otherwise the server's values win.
export function merge(current, fresh, { keepInput = true } = {}) {
  const isKept = (name, node) =>
    (name === "open" && node.tagName === "DETAILS") || (keepInput && ["value", "checked", "selected"].includes(name));
  Idiomorph.morph(current, document.importNode(fresh, true), {
    callbacks: {
      beforeNodeMorphed: (node) => !(keepInput && node.tagName === "TEXTAREA"),
      beforeAttributeUpdated: (name, node) => !isKept(name, node),
    },
  });
}
