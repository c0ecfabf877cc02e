(() => {
  const dialog = document.getElementById("enlarged");

  function enlarge(event) {
    if (!event.target.matches("figure img") || (event.key && event.key !== "Enter")) return;
    event.preventDefault();
    Object.assign(dialog.querySelector("img"), { src: event.target.src, alt: event.target.alt });
    dialog.showModal();
  }

  document.addEventListener("click", enlarge);
  document.addEventListener("keydown", enlarge);
  dialog.addEventListener("click", () => dialog.close());
  window.addEventListener("beforeprint", () => {
    for (const folded of document.querySelectorAll("details")) folded.open = true;
  });
})();
