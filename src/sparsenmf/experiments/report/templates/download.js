// Downloads of what the page itself holds, which work wherever it is passed on to.
const download = (() => {
  const file = (name, href) => Object.assign(document.createElement("a"), { download: name, href }).click();

  // A spreadsheet would take a name that starts with one of these signs for a formula.
  const asText = (cell) => (/^[=+\-@]/.test(cell) && isNaN(cell) ? `'${cell}` : String(cell));
  const quoted = (cell) => (/["\t\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);

  function table(name, rows) {
    const lines = rows.map((cells) => `${cells.map(asText).map(quoted).join("\t")}\n`);
    file(name, URL.createObjectURL(new Blob(lines, { type: "text/tab-separated-values" })));
  }

  document.addEventListener("click", ({ target }) => {
    const { picture, table: id } = target.dataset ?? {};
    if (picture) file(picture.replaceAll("/", "_"), target.closest("figure").querySelector("img").src);
    if (!id) return;
    const cellsOf = (row) => Array.from(row.cells, (cell) => cell.textContent.trim());
    table(`${id}.tsv`, Array.from(document.getElementById(id).rows, cellsOf));
  });

  function unlinkFiles() {
    for (const each of document.querySelectorAll(".with-folder")) each.remove();
    for (const link of document.querySelectorAll("a[href]:not([href^='#'], [href^='http'])")) link.replaceWith(link.textContent);
    document.getElementById("alone").hidden = false;
  }

  // A page cannot list its folder, but it can see whether one of its pictures is still beside it.
  document.addEventListener("DOMContentLoaded", () => {
    const src = document.querySelector("[data-picture]")?.dataset.picture;
    if (src) Object.assign(new Image(), { onerror: unlinkFiles, src });
  });
  return { file, table };
})();
