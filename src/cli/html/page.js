// Pointing at a name lights it in every pass, and in another colour what it became or came from.

function relatives(name, links) {
  const found = new Set();
  for (const [from, to] of [[0, 1], [1, 0]]) {
    const reached = new Set([name]);
    for (const known of reached) {
      for (const link of links) if (link[from] === known) reached.add(link[to]);
    }
    reached.forEach((other) => found.add(other));
  }
  return found;
}

document.addEventListener("mouseover", (event) => {
  for (const element of document.querySelectorAll(".lit, .kin")) element.classList.remove("lit", "kin");
  const name = event.target.closest("[data-key]")?.dataset.key;
  if (!name) return;
  const section = event.target.closest("section");
  const family = relatives(name, section.dataset.links.split(" ").map((link) => link.split("=")));
  for (const element of section.querySelectorAll("[data-key]")) {
    if (family.has(element.dataset.key)) element.classList.add(element.dataset.key === name ? "lit" : "kin");
  }
});
