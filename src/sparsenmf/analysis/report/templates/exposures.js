// What the search shows of a reference: one sample's signatures, or one signature's samples.
function exposureEntries({ samples, exposures, nouns }, { element, unpacked, counted, link }) {
  const { signatures, artefacts, rows, profiles } = exposures;
  const MOST_LISTED = 1000;
  const observed = unpacked(profiles?.observed, Uint32Array);
  const totalOf = (sample) => rows[sample].reduce((sum, [, , amount]) => sum + amount, 0);
  const capital = (noun) => noun[0].toUpperCase() + noun.slice(1);
  const titleOf = (place) => signatures[place] + (artefacts[place] ? " (possible artefact)" : "");

  // `entries` are a name, a sample, and one of that sample's rows. A name links to the address's `key`.
  function table(heading, entries, key) {
    const box = Object.assign(document.createElement("div"), { className: "scroll tall" });
    const made = element("table", "", box);
    const lines = [[heading, "Amount", "Share", ...(entries[0][2].length > 3 ? ["95% interval"] : [])]];
    for (const [name, sample, [, share, amount, ...ends]] of entries) {
      const total = totalOf(sample);
      const digits = total >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 2 };
      const shown = (number) => number.toLocaleString("en", digits);
      const interval = ends.length ? [ends.map(shown).join(" to ")] : [];
      lines.push([name, shown(amount), `${share}%`, ...interval]);
    }
    lines.forEach((cells, line) => {
      const row = element("tr", "", made);
      cells.forEach((text, column) => {
        const isLink = line && !column;
        const cell = Object.assign(element(line ? "td" : "th", isLink ? "" : text, row), { className: column ? "number" : "name" });
        if (isLink) link(key === "q" ? signatures[entries[line - 1][2][0]] : text, key, cell).textContent = text;
      });
    });
    return box;
  }

  function shape(tag, attributes, parent) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    parent?.appendChild(made);
    return made;
  }

  function profile(sample) {
    const { channels, colours, reference } = profiles;
    const counts = observed.subarray(sample * channels.length, (sample + 1) * channels.length);
    const fitted = channels.map((_, c) => rows[sample].reduce((sum, [q, , amount]) => sum + amount * reference[q][c], 0));
    const highest = Math.ceil(Math.max(...counts, ...fitted));
    // Drawn at the width that it is shown at, so that its labels keep their size.
    const width = Math.min(720, Math.max(280, document.getElementById("lookup-found").clientWidth - 16));
    const step = (width - 60) / channels.length;
    const svg = shape("svg", { viewBox: `0 0 ${width} 260`, class: "profile", role: "img", "aria-label": "The observed and the fitted profile." });
    [["Observed", counts, 120], ["Fitted", fitted, 240]].forEach(([title, heights, floor]) => {
      shape("text", { x: 56, y: floor - 106, "font-weight": 600 }, svg).textContent = title;
      shape("text", { x: 50, y: floor - 92, "text-anchor": "end" }, svg).textContent = highest.toLocaleString("en");
      shape("text", { x: 50, y: floor, "text-anchor": "end" }, svg).textContent = "0";
      shape("path", { d: `M55 ${floor - 100}V${floor}H${width - 4}`, fill: "none", stroke: "#999" }, svg);
      heights.forEach((count, c) => {
        const height = (100 * count) / highest;
        const bar = shape("rect", { x: 56 + c * step, y: floor - height, width: 0.8 * step, height, fill: colours[c] }, svg);
        shape("title", {}, bar).textContent = `${channels[c]}: ${counts[c]} observed, ${fitted[c].toFixed(1)} fitted`;
      });
    });
    const isCustomary = new Set(colours).size > 1;
    channels.forEach((name, c) => {
      if (isCustomary && colours[c] !== colours[c - 1]) shape("text", { x: 56 + c * step, y: 256 }, svg).textContent = name.slice(2, 5);
    });
    if (!isCustomary) shape("text", { x: 56, y: 256 }, svg).textContent = "Point at a bar to see its channel.";
    return svg;
  }

  function aboutSample(sample) {
    if (!rows[sample]) return [`Its ${nouns.components} are in the table of amounts beside this page.`];
    if (!rows[sample].length) return [`It has none of the reference's ${nouns.components}.`];
    const own = [...rows[sample]].sort((first, second) => second[2] - first[2]);
    return [
      exposures.too_few[sample] && "It has too few mutations to be assigned, so this is a guess.",
      table(capital(nouns.component), own.map((row) => [titleOf(row[0]), sample, row]), "q"),
      `The fit has a cosine similarity of ${exposures.cosines[sample].toFixed(3)}.${exposures.unexplained[sample] ? ` The reference does not explain this ${nouns.sample}.` : ""}`,
      profiles && profile(sample),
    ];
  }

  function aboutSignature(place) {
    const shareOf = ([, sample, row]) => row[2] / totalOf(sample);
    const found = rows
      .map((own, sample) => [samples[sample], sample, own.find(([q]) => q === place)])
      .filter(([, sample, row]) => row && !exposures.too_few[sample])
      .sort((first, second) => shareOf(second) - shareOf(first));
    if (!found.length) return [`It is likely in no ${nouns.sample}.`];
    const among = rows.length < samples.length ? ` of the first ${rows.length.toLocaleString("en")}` : "";
    const likely = `It is likely in ${counted(found.length, "sample")}${among}.`;
    if (found[0][2].length <= 3) return [likely, ...carriers(found, place, "likely")];
    const firm = found.filter(([, , row]) => row[3] > 0);
    const unsure = found.filter(([, , row]) => !(row[3] > 0));
    return [
      `${likely} Its interval excludes zero in ${counted(firm.length, "sample")}.`,
      ...carriers(firm, place, "firm"),
      ...carriers(unsure, place, "unsure"),
    ];
  }

  function carriers(entries, place, grade) {
    if (!entries.length) return [];
    const heading = document.createElement("div");
    element("b", `${capital(grade)}: ${counted(entries.length, "sample")}. `, heading);
    const button = Object.assign(element("button", "Download this list", heading), { className: "download" });
    const headings = ["sample", "exposure", "low", "high"].slice(0, entries[0][2].length - 1);
    const lines = entries.map(([name, , [, , ...numbers]]) => [name, ...numbers]);
    button.addEventListener("click", () => download.table(`${signatures[place]}_${grade}.tsv`, [headings, ...lines]));
    return [
      heading,
      entries.length > MOST_LISTED && `These are the ${counted(MOST_LISTED, "sample")} with the largest shares.`,
      table(capital(nouns.sample), entries.slice(0, MOST_LISTED), "sample"),
    ];
  }

  const known = { heading: `${nouns.components} of the reference`, names: [signatures], titleOf, about: aboutSignature };
  return { aboutSample, kinds: [known] };
}
