(() => {
  const dialog = document.getElementById("enlarged");

  function enlarge(event) {
    if (!event.target.matches("figure img") || (event.key && event.key !== "Enter")) return;
    event.preventDefault();
    Object.assign(dialog.querySelector("img"), { src: event.target.src, alt: event.target.alt });
    dialog.showModal();
  }

  function reveal(id) {
    const target = id && document.getElementById(id);
    if (!target) return;
    if (target.matches("details")) target.open = true;
    target.scrollIntoView();
  }

  // A link within the page changes one part of the address, and keeps the rest.
  function followLink(event) {
    const link = event.target.closest("a[href^='#']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const hash = link.getAttribute("href").slice(1);
    const asked = Object.fromEntries(new URLSearchParams(hash));
    address.set(hash.includes("=") ? { q: "", sample: "", pinned: "", at: "lookup-results", ...asked } : { at: hash });
    reveal(address.get("at"));
  }

  // A phone shows no scroll bar until a finger moves it.
  function markScrolling() {
    for (const box of document.querySelectorAll(".scroll, .tall")) {
      const ways = [box.scrollWidth > box.clientWidth + 1 && "sideways →", box.scrollHeight > box.clientHeight + 1 && "down ↓"];
      if (ways.some(Boolean)) box.dataset.scrolls = ways.filter(Boolean).join(" and ");
      else delete box.dataset.scrolls;
    }
  }

  // In the next frame, since a mark changes the size that is observed.
  new ResizeObserver(() => requestAnimationFrame(markScrolling)).observe(document.body);
  address.follow(markScrolling);
  document.addEventListener("click", enlarge);
  document.addEventListener("click", followLink);
  document.addEventListener("keydown", enlarge);
  dialog.addEventListener("click", () => dialog.close());
  window.addEventListener("load", () => {
    const isNew = performance.getEntriesByType("navigation")[0]?.type === "navigate";
    const asked = address.get("q") || address.get("sample") ? "lookup-results" : address.get("point") && "explorer-front";
    if (isNew) reveal(address.get("at") || asked);
  });
  window.addEventListener("beforeprint", () => {
    for (const folded of document.querySelectorAll("details")) folded.open = true;
  });
})();
