// What the search can find in a data set. Each kind of thing has its names, and says what it knows.
function datasetEntries(data, { element, unpacked, listed, counted, link }) {
  const { samples, components, colourings, features, nouns, shareOf } = data;
  const MOST_LISTED = 100;
  const [groups] = colourings;
  const columns = colourings.filter((each) => each.role === "column");
  const confidence = unpacked(data.confidence);
  const highest = unpacked(features.highest);
  const strongest = unpacked(features.component, Uint16Array);
  const levelOf = (sample, colouring) => colouring.levels[colouring.codes[sample] - 1];
  const warning = (owner) => data.flags[owner] && `⚠ ${owner} may be an artefact: it ${data.flags[owner]}.`;
  const everyone = () => Array.from(samples.keys());
  const having = (colouring, level) => everyone().filter((sample) => levelOf(sample, colouring) === level);

  function sampleList(members, after = () => "") {
    const box = Object.assign(document.createElement("div"), { className: "tall" });
    for (const sample of members.slice(0, MOST_LISTED)) {
      link(samples[sample], "sample", element("div", "", box)).after(after(sample));
    }
    return box;
  }

  function membersOf(members, file) {
    const cut = members.length > MOST_LISTED ? ` These are the first ${MOST_LISTED}, and ${file} has them all.` : "";
    return [`Its ${nouns.samples} are picked out on the map.${cut}`, sampleList(members)];
  }

  function aboutSample(sample) {
    const group = levelOf(sample, groups);
    if (!group) return ["It is in no group, since all its scores are zero."];
    const parts = components.map((name, q) => [name, shareOf(sample, q)]).filter(([, share]) => share > 0);
    parts.sort((first, second) => second[1] - first[1]);
    return [
      `It is in group ${group}, with a confidence of ${(confidence[sample] / 100).toFixed(2)}.`,
      warning(group),
      parts.length && `It is made of ${listed(parts.map(([name, share]) => `${name} (${share}%)`))}.`,
      ...columns.map((each) => levelOf(sample, each) && `${each.name}: ${levelOf(sample, each)}`),
    ];
  }

  function inGroups(feature) {
    if (data.groupRows.length < 2) return "";
    const marked = features.markerOf[feature].split(" ").filter(Boolean);
    const top = data.groupRows[highest[feature] - 1]?.group;
    if (!top) return "It is no marker, and does not differ between the groups.";
    if (!marked.length) return `It is no marker of any group. Its mean is highest in ${top}.`;
    return `It is a marker of ${listed(marked)}.${marked.join() === top ? "" : ` Its mean is highest in ${top}.`}`;
  }

  function inComponents(feature) {
    const places = features.leading.filter(([place]) => place === feature).sort((first, second) => first[2] - second[2]);
    if (places.length) {
      return `Among the ${nouns.components}' leading ${nouns.features}, it is ${listed(places.map(([, name, rank]) => `number ${rank} in ${name}`))}.`;
    }
    const top = components[strongest[feature] - 1];
    return top && `It leads no ${nouns.component}, and rises most with ${top}.`;
  }

  function aboutFeature(feature) {
    if (feature >= highest.length) return [`This ${nouns.feature} is in your data, but was filtered out before the analysis. The methods below name the filters.`];
    const led = features.leading.filter(([place]) => place === feature).map(([, name]) => name);
    const owners = [...features.markerOf[feature].split(" "), ...led];
    return [inGroups(feature), inComponents(feature), ...owners.map(warning)];
  }

  function aboutGroup(place) {
    const row = data.groupRows[place];
    return [
      `It has ${counted(row.samples, "sample")}.${data.groupRows.length > 1 ? ` How sure: ${row.verdict}.` : ""}`,
      warning(row.group),
      row.label && `Its commonest label is ${row.label}.`,
      row.features.length && `Its best markers are ${listed(row.features)}.`,
      ...membersOf(having(groups, row.group), "groups.tsv"),
    ];
  }

  function aboutComponent(q) {
    const row = data.componentRows[q];
    const members = everyone().filter((sample) => shareOf(sample, q));
    members.sort((first, second) => shareOf(second, q) - shareOf(first, q));
    return [
      `It makes up ${row.percent}% of all scores, and ${row.is_stable ? "comes" : "does not always come"} back in fits to other ${nouns.samples}.`,
      warning(row.component),
      row.features.length && `Its leading ${nouns.features} are ${listed(row.features)}.`,
      members.length && `These ${nouns.samples} have the largest shares of it:`,
      sampleList(members, (sample) => ` (${shareOf(sample, q)}%)`),
    ];
  }

  function aboutValue([column, level]) {
    const members = having(column, level);
    const counts = groups.levels.map((name) => [name, members.filter((each) => levelOf(each, groups) === name).length]);
    const spread = counts.filter(([, count]) => count).sort((first, second) => second[1] - first[1]);
    const where = spread.length ? `: ${listed(spread.map(([name, count]) => `${count.toLocaleString("en")} in ${name}`))}` : "";
    return [`It has ${counted(members.length, "sample")}${where}.`, ...membersOf(members, "samples.tsv")];
  }

  const values = columns.flatMap((column) => column.levels.map((level) => [column, level]));
  const owners = (rows, key, about) => ({
    names: [rows.map((row) => row[key]), rows.map((row) => data.names[row[key]] ?? "")],
    titleOf: (place) => [rows[place][key], data.names[rows[place][key]]].filter(Boolean).join(": "),
    about,
  });
  return {
    aboutSample,
    kinds: [
      { heading: "groups", ...owners(data.groupRows, "group", aboutGroup), members: (place) => having(groups, data.groupRows[place].group) },
      { heading: nouns.components, ...owners(data.componentRows, "component", aboutComponent), colour: (q) => colourings.length + q },
      {
        heading: "labels",
        names: [values.map(([, level]) => level)],
        titleOf: (place) => `${values[place][0].name}: ${values[place][1]}`,
        about: (place) => aboutValue(values[place]),
        members: (place) => having(...values[place]),
      },
      {
        heading: nouns.features,
        names: [features.ids, features.symbols],
        titleOf: (place) => [features.symbols[place], features.ids[place]].filter(Boolean).join(", "),
        about: aboutFeature,
      },
    ],
  };
}
