// The map of the samples. It returns a function that draws it, with some samples picked out.
function sampleMap({ samples, components, colourings, points, shareOf, nouns, flags }, part, element) {
  const canvas = part("map");
  const NO_VALUE = "#dddddd";
  const MOST_RINGED = 10;
  const onCanvas = (x, y) => [canvas.width * (0.04 + 0.92 * x), canvas.height * (0.96 - 0.92 * y)];
  const placeOf = (sample) => onCanvas(points[2 * sample] / 65535, points[2 * sample + 1] / 65535);
  const isPlaced = (sample) => points[2 * sample] > 0;
  const radius = Math.min(13, Math.max(1.5, 260 / Math.sqrt(samples.length)));

  function shades(count) {
    const shade = (step) => `hsl(${190 + 40 * step} 75% ${85 - 65 * step}%)`;
    return Array.from({ length: count }, (_, place) => shade(place / Math.max(count - 1, 1)));
  }

  // The colours, the legend's entries, and each sample's place among the colours.
  function colouring(choice) {
    if (choice < colourings.length) {
      const { levels, codes } = colourings[choice];
      const colours = colourings[choice].colours ?? shades(levels.length);
      const isFlagged = (name) => colourings[choice].role === "groups" && flags[name];
      const legend = levels.map((name, place) => [isFlagged(name) ? `${name} ⚠` : name, colours[place]]);
      if (codes.some((code, sample) => !code && isPlaced(sample))) legend.push(["no value", NO_VALUE]);
      return [[NO_VALUE, ...colours], legend, (sample) => codes[sample]];
    }
    // The shades end at the largest share, or a small component could not be seen.
    const share = (sample) => shareOf(sample, choice - colourings.length);
    const most = samples.reduce((largest, _, sample) => Math.max(largest, share(sample)), 1);
    const colours = shades(most + 1);
    const marks = new Set([0, 1, 2, 3, 4].map((quarter) => Math.round((quarter * most) / 4)));
    return [colours, [...marks].map((mark) => [`${mark}%`, colours[mark]]), share];
  }

  function circle(pen, sample, size) {
    pen.beginPath();
    pen.arc(...placeOf(sample), size, 0, 2 * Math.PI);
  }

  function drawLabels(pen, labels) {
    Object.assign(pen, { font: "bold 42px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
    for (const [name, centre, place] of labels) {
      Object.assign(pen, { lineWidth: 2, strokeStyle: "#555" });
      pen.beginPath();
      pen.moveTo(...onCanvas(...centre));
      pen.lineTo(...onCanvas(...place));
      pen.stroke();
      Object.assign(pen, { lineWidth: 9, lineJoin: "round", strokeStyle: "white", fillStyle: "black" });
      pen.strokeText(name, ...onCanvas(...place));
      pen.fillText(name, ...onCanvas(...place));
    }
  }

  function draw(choice, picked) {
    const [colours, legend, codeOf] = colouring(choice);
    const pen = canvas.getContext("2d");
    const lit = picked.length > MOST_RINGED && new Set(picked);
    pen.clearRect(0, 0, canvas.width, canvas.height);
    // A stride that no colour follows, so that none is drawn over all the others.
    for (let start = 0; start < 7; start++) {
      for (let sample = start; sample < samples.length; sample += 7) {
        if (!isPlaced(sample)) continue;
        pen.fillStyle = colours[codeOf(sample)];
        pen.globalAlpha = lit && !lit.has(sample) ? 0.08 : 1;
        if (radius < 2) {
          pen.fillRect(...placeOf(sample), 2 * radius, 2 * radius);
        } else {
          circle(pen, sample, radius);
          pen.fill();
        }
      }
    }
    pen.globalAlpha = 1;
    drawLabels(pen, colourings[choice]?.labels ?? colourings[0].labels);
    Object.assign(pen, { lineWidth: 5, strokeStyle: "black" });
    for (const sample of lit ? [] : picked.filter(isPlaced)) {
      circle(pen, sample, radius + 10);
      pen.stroke();
    }
    part("legend-title").textContent = `Colours: ${part("colour").options[choice].text}`;
    part("legend").replaceChildren();
    for (const [name, colour] of legend) element("span", name, part("legend")).style.setProperty("--colour", colour);
  }

  // The picture is the map on the screen, over the legend on the screen.
  function save() {
    const [LINE, MARGIN] = [44, 30];
    const entries = [part("legend-title"), ...part("legend").children];
    const picture = document.createElement("canvas");
    const pen = picture.getContext("2d");
    const font = "30px system-ui, sans-serif";
    pen.font = font;
    let [x, y] = [Infinity, canvas.height];
    const places = entries.map((entry, place) => {
      const width = pen.measureText(entry.textContent).width + 2 * LINE;
      if (place === 1 || x + width > canvas.width) [x, y] = [MARGIN, y + LINE];
      x += width;
      return [x - width, y];
    });
    Object.assign(picture, { width: canvas.width, height: y + MARGIN });
    Object.assign(pen, { font, fillStyle: "white" }).fillRect(0, 0, picture.width, picture.height);
    pen.drawImage(canvas, 0, 0);
    entries.forEach((entry, place) => {
      const [left, base] = places[place];
      const colour = entry.style.getPropertyValue("--colour");
      if (colour) Object.assign(pen, { fillStyle: colour }).fillRect(left, base - 24, 26, 26);
      Object.assign(pen, { fillStyle: "black" }).fillText(entry.textContent, colour ? left + 34 : left, base);
    });
    download.file("map_as_shown.png", picture.toDataURL());
  }

  function pick(event) {
    const scale = canvas.width / canvas.clientWidth;
    let [nearest, least] = [0, Infinity];
    for (let sample = 0; sample < samples.length; sample++) {
      const [x, y] = placeOf(sample);
      const distance = Math.hypot(x - scale * event.offsetX, y - scale * event.offsetY);
      if (isPlaced(sample) && distance < least) [nearest, least] = [sample, distance];
    }
    address.set({ sample: samples[nearest], q: "", at: "search" });
  }

  for (const each of colourings) part("colour").add(new Option(each.name));
  for (const name of components) part("colour").add(new Option(`share of ${nouns.component} ${name}`));
  part("colour").addEventListener("change", () => address.set({ colour: part("colour").value, pinned: address.get("q") && "yes" }));
  part("download").addEventListener("click", save);
  canvas.addEventListener("click", pick);
  return draw;
}
