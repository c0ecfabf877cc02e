(() => {
  const form = document.getElementById("filters");
  const rows = [...document.querySelectorAll("#scorecard tr[data-verdict]")];

  function filter() {
    const words = form.elements.words.value.toLowerCase().split(/\s+/);
    const isChosen = (row, name) => ["", row.dataset[name]].includes(form.elements[name].value);
    for (const row of rows) {
      const text = row.textContent.toLowerCase();
      const fits = ["verdict", "paper", "kind"].every((name) => isChosen(row, name));
      row.hidden = !fits || !words.every((word) => text.includes(word));
    }
    form.elements.count.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  }

  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  window.addEventListener("pageshow", () => setTimeout(filter));
})();
