(() => {
  const part = (name) => document.getElementById(`lookup-${name}`);
  const data = JSON.parse(part("data").textContent);
  const { nouns, samples } = data;
  const MOST_SHOWN = 10;

  function unpacked(text, Kind = Uint8Array) {
    const raw = atob(text ?? "");
    const bytes = new Uint8Array(raw.length);
    for (let place = 0; place < raw.length; place++) bytes[place] = raw.charCodeAt(place);
    return new Kind(bytes.buffer);
  }

  // Names are the user's, so they only ever become text nodes.
  function element(tag, text, parent) {
    const made = parent.appendChild(document.createElement(tag));
    made.textContent = text;
    return made;
  }

  const link = (name, key, parent) => Object.assign(element("a", name, parent), { href: `#${new URLSearchParams({ [key]: name })}` });
  const listed = (parts, type = "conjunction") => new Intl.ListFormat("en-GB", { type }).format(parts);
  const counted = (count, noun) => `${count.toLocaleString("en")} ${nouns[count === 1 ? noun : `${noun}s`]}`;
  const tools = { element, unpacked, listed, counted, link };

  if (data.points) {
    const shares = unpacked(data.shares);
    data.shareOf = (sample, q) => shares[sample * data.components.length + q];
    data.points = unpacked(data.points, Uint16Array);
    for (const each of data.colourings) each.codes = unpacked(each.codes);
  }
  const own = data.points && datasetEntries(data, tools);
  const drawMap = data.points && sampleMap(data, part, element);
  const reference = data.exposures && exposureEntries(data, tools);
  const ofSamples = {
    heading: nouns.samples,
    names: [samples],
    titleOf: (sample) => samples[sample],
    about: (sample) => [...(own?.aboutSample(sample) ?? []), ...(reference?.aboutSample(sample) ?? []), data.excerpts?.[sample]],
    members: (sample) => [sample],
  };
  const kinds = [...(own?.kinds ?? []), ...(reference?.kinds ?? []), ofSamples];

  // A whole name asks for that thing alone: "C7" is no part of "doc70", nor "SBS3" of "SBS39".
  function matches(query) {
    const among = (fits) => kinds
      .map((kind) => [kind, [...kind.names[0].keys()].filter((place) => kind.names.some((names) => fits(names[place].toLowerCase())))])
      .filter(([, places]) => places.length);
    const whole = among((name) => name === query);
    return [whole.length ? whole : among((name) => name.includes(query)), whole.length > 0];
  }

  function list(kind, places) {
    const cut = places.length > MOST_SHOWN ? `: the first ${MOST_SHOWN} of ${places.length.toLocaleString("en")}` : "";
    element("h3", kind.heading[0].toUpperCase() + kind.heading.slice(1) + cut, part("found"));
    const entries = element("dl", "", part("found"));
    for (const place of places.slice(0, MOST_SHOWN)) {
      element("dt", kind.titleOf(place), entries);
      for (const line of kind.about(place).filter(Boolean)) element("dd", "", entries).append(line);
    }
  }

  function show() {
    const query = address.get("q") || address.get("sample");
    const sample = samples.indexOf(address.get("sample"));
    const typed = query.trim();
    const [found, isWhole] = sample >= 0 ? [[[ofSamples, [sample]]], true] : typed ? matches(typed.toLowerCase()) : [[], true];
    if (part("query").value !== query) part("query").value = query;
    part("found").replaceChildren();
    if (!isWhole) {
      const sentences = [`Nothing here ${found.length ? "is called" : "matches"} “${typed}”.`, data.unlisted, found.length && "These other names contain it."];
      element("p", sentences.filter(Boolean).join(" "), part("found"));
    }
    for (const each of found) list(...each);
    if (!drawMap) return;
    const [kind, places] = found[0] ?? [];
    const asked = [...part("colour").options].findIndex((option) => option.text === address.get("colour"));
    // What was chosen last decides: the menu, or a component.
    const ofQuery = !address.get("pinned") && places?.length === 1 && kind.colour?.(places[0]);
    part("colour").selectedIndex = ofQuery || Math.max(asked, 0);
    drawMap(part("colour").selectedIndex, kind?.members ? places.slice(0, MOST_SHOWN).flatMap(kind.members) : []);
  }

  part("query").addEventListener("input", () => {
    const [earlier, typed] = [address.get("q"), part("query").value];
    const continues = Boolean(earlier) && (typed.startsWith(earlier) || earlier.startsWith(typed));
    address.set({ q: typed, sample: "", pinned: "", at: "" }, continues);
  });
  address.follow(show);
})();
