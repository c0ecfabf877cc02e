(() => {
  const part = (name) => document.getElementById(`lookup-${name}`);
  const data = JSON.parse(part("data").textContent);
  const MOST_SHOWN = 10;
  const WHOLE_SHARE = 200;
  const NO_VALUE = "#dddddd";

  function unpacked(text, Kind = Uint8Array) {
    const raw = atob(text ?? "");
    const bytes = new Uint8Array(raw.length);
    for (let place = 0; place < raw.length; place++) bytes[place] = raw.charCodeAt(place);
    return new Kind(bytes.buffer);
  }

  const components = data.components ?? [];
  const shares = unpacked(data.shares);
  const confidence = unpacked(data.confidence);
  const points = unpacked(data.points, Uint16Array);
  const colourings = (data.colourings ?? []).map((each) => ({ ...each, codes: unpacked(each.codes) }));
  const marks = (data.marks ?? []).map((each) => ({
    ...each,
    places: unpacked(each.places, Uint16Array),
    effects: unpacked(each.effects, Uint16Array),
    ranks: unpacked(each.ranks, Uint32Array),
  }));
  const shareOf = (sample, q) => shares[sample * components.length + q] / WHOLE_SHARE;
  const levelOf = (sample, colouring) => colouring.levels[colouring.codes[sample] - 1];
  let ringed = [];

  // Names are the user's, so they only ever become text nodes.
  function element(tag, text, parent) {
    const made = parent.appendChild(document.createElement(tag));
    made.textContent = text;
    return made;
  }

  const reference = data.exposures && exposureViews(data, element, unpacked);

  function aboutSample(sample) {
    const lines = [];
    if (colourings.length) {
      const [groups, ...others] = colourings;
      const group = levelOf(sample, groups);
      const makeUp = components
        .map((name, q) => [name, shareOf(sample, q)])
        .filter(([, share]) => share >= 0.02)
        .sort((first, second) => second[1] - first[1])
        .map(([name, share]) => `${name} ${Math.round(100 * share)}%`);
      lines.push(group
        ? `Group ${group}, with confidence ${(confidence[sample] / 100).toFixed(2)}. Made of ${makeUp.join(", ")} (parts from 2%).`
        : "No group: all its scores are zero.");
      lines.push(others.filter((each) => levelOf(sample, each)).map((each) => `${each.name}: ${levelOf(sample, each)}`).join("; "));
    }
    return [...lines, ...(reference?.aboutSample(sample) ?? []), data.excerpts?.[sample]];
  }

  function aboutFeature(feature) {
    return marks.map((owners, kind) => {
      const marked = Array.from({ length: owners.width }, (_, column) => feature * owners.width + column)
        .filter((cell) => owners.effects[cell] >= 10)
        .map((cell) => `${owners.names[owners.places[cell]]} (effect ${(owners.effects[cell] / 100).toFixed(2)}, rank ${owners.ranks[cell]})`);
      const more = marked.length === owners.width && owners.names.length > owners.width ? "; any more are in effects.tsv" : "";
      return `${kind ? "Groups" : "Components"} that it marks: ${marked.join(", ") || "none"}${more}.`;
    });
  }

  function matching(query, ...lists) {
    const whole = [];
    const partial = [];
    for (let place = 0; query && place < lists[0].length; place++) {
      const names = lists.map((list) => list[place].toLowerCase());
      if (names.includes(query)) whole.push(place);
      else if (names.some((name) => name.includes(query))) partial.push(place);
    }
    return whole.concat(partial);
  }

  function list(title, places, nameOf, about) {
    if (!places.length) return;
    const cut = places.length > MOST_SHOWN ? `: the first ${MOST_SHOWN} of ${places.length.toLocaleString("en")}` : "";
    element("h3", title + cut, part("found"));
    const entries = element("dl", "", part("found"));
    for (const place of places.slice(0, MOST_SHOWN)) {
      element("dt", nameOf(place), entries);
      for (const line of about(place).filter(Boolean)) element("dd", "", entries).append(line);
    }
  }

  function search() {
    const query = part("query").value.trim().toLowerCase();
    const samples = matching(query, data.samples);
    const features = data.features ? matching(query, data.features, data.symbols) : [];
    const featureName = (place) => [data.symbols[place], data.features[place]].filter(Boolean).join(", ");
    part("found").replaceChildren();
    const known = reference ? matching(query, reference.signatures) : [];
    // "SBS3" asks for that signature, and not for SBS30 to SBS39 too.
    const signatures = reference?.signatures[known[0]]?.toLowerCase() === query ? known.slice(0, 1) : known;
    list("Features", features, featureName, aboutFeature);
    list("Samples", samples, (place) => data.samples[place], aboutSample);
    list("Signatures", signatures, reference?.titleOf, reference?.aboutSignature);
    if (query && !samples.length && !features.length && !signatures.length) element("p", "No name holds that.", part("found"));
    ringed = samples.slice(0, MOST_SHOWN);
  }

  const canvas = part("map");
  const xOf = (sample) => canvas.width * (0.03 + (0.94 * points[2 * sample]) / 65535);
  const yOf = (sample) => canvas.height * (0.97 - (0.94 * points[2 * sample + 1]) / 65535);
  const shade = (step) => `hsl(${190 + 4 * step} 75% ${88 - 6.8 * step}%)`;

  // The colours, the legend's entries, and each sample's place among the colours.
  function colouring() {
    const choice = part("colour").selectedIndex;
    if (choice < colourings.length) {
      const { levels, colours, codes } = colourings[choice];
      const legend = levels.map((name, place) => [name, colours[place]]);
      if (codes.includes(0)) legend.push(["none", NO_VALUE]);
      return [[NO_VALUE, ...colours], legend, (sample) => codes[sample]];
    }
    const colours = Array.from({ length: 11 }, (_, step) => shade(step));
    const legend = [0, 2, 4, 6, 8, 10].map((step) => [`${10 * step}%`, colours[step]]);
    return [colours, legend, (sample) => Math.round(10 * shareOf(sample, choice - colourings.length))];
  }

  function draw() {
    const [colours, legend, codeOf] = colouring();
    const pen = canvas.getContext("2d");
    const radius = Math.min(12, Math.max(1.5, 220 / Math.sqrt(data.samples.length)));
    pen.clearRect(0, 0, canvas.width, canvas.height);
    // A stride that no colour follows, so that none is drawn over all the others.
    for (let start = 0; start < 7; start++) {
      for (let sample = start; sample < data.samples.length; sample += 7) {
        if (!points[2 * sample]) continue;
        pen.fillStyle = colours[codeOf(sample)];
        if (radius < 2) {
          pen.fillRect(xOf(sample) - radius, yOf(sample) - radius, 2 * radius, 2 * radius);
        } else {
          pen.beginPath();
          pen.arc(xOf(sample), yOf(sample), radius, 0, 2 * Math.PI);
          pen.fill();
        }
      }
    }
    pen.lineWidth = 4;
    for (const sample of ringed.filter((each) => points[2 * each])) {
      pen.beginPath();
      pen.arc(xOf(sample), yOf(sample), radius + 9, 0, 2 * Math.PI);
      pen.stroke();
    }
    part("legend").replaceChildren();
    for (const [name, colour] of legend) element("span", name, part("legend")).style.setProperty("--colour", colour);
  }

  function refresh() {
    search();
    if (canvas) draw();
  }

  function pick(event) {
    const scale = canvas.width / canvas.clientWidth;
    const distance = (sample) => Math.hypot(xOf(sample) - scale * event.offsetX, yOf(sample) - scale * event.offsetY);
    let nearest = 0;
    for (let sample = 1; sample < data.samples.length; sample++) {
      if (points[2 * sample] && distance(sample) < distance(nearest)) nearest = sample;
    }
    part("query").value = data.samples[nearest];
    refresh();
  }

  if (canvas) {
    for (const each of colourings) part("colour").add(new Option(each.name));
    for (const name of components) part("colour").add(new Option(`share of ${name}`));
    part("colour").addEventListener("change", draw);
    canvas.addEventListener("click", pick);
  }
  part("query").addEventListener("input", refresh);
  document.addEventListener("click", ({ target }) => {
    if (!target.dataset?.query) return;
    part("query").value = target.dataset.query;
    refresh();
  });
  // After Back, a browser may set the controls again without an event.
  window.addEventListener("pageshow", () => setTimeout(refresh));
  refresh();
})();
