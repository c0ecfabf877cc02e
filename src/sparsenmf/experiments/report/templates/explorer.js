(() => {
  const part = (name) => document.getElementById(`explorer-${name}`);
  const { fronts, samples, component } = JSON.parse(part("data").textContent);
  const options = { displayModeBar: false, responsive: true };
  const font = { family: "system-ui, sans-serif" };
  const starSize = 14;
  const percent = (share) => `${(100 * share).toFixed(1)}%`;
  // Plotly reads tags in its text.
  const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

  function drawFront(front, point) {
    const trace = (points, style) => ({
      x: points.map((each) => each.nonzero),
      y: points.map((each) => each.explained),
      mode: "markers",
      ...style,
    });
    const traces = [
      trace(front.points, { mode: "lines+markers", marker: { color: "#0173b2", size: 7 } }),
      trace(front.points.filter((each) => each.knee), { marker: { symbol: "star", size: starSize, color: "#de8f05" } }),
      trace([point], { marker: { symbol: "circle-open", size: 20, color: "black", line: { width: 2 } } }),
    ];
    if (point.beyond !== null) {
      const beyond = front.points.filter((each) => each.beyond >= 0);
      traces.push(trace(beyond, { y: beyond.map((each) => each.beyond), mode: "lines", line: { color: "#767676" } }));
    }
    part("rank-one").textContent = front.rank_one?.toFixed(2);
    part("beyond").hidden = point.beyond === null;
    Plotly.react(part("front"), traces, {
      font,
      showlegend: false,
      margin: { t: 10, r: 10, b: 45, l: 50 },
      xaxis: { title: { text: "Share of the scores that are not zero" } },
      yaxis: { title: { text: "Explained share" } },
    }, { ...options, staticPlot: true });
  }

  function drawMemberships(front, point) {
    const count = front.samples.length;
    const shades = Array.from(atob(point.shades), (byte) => byte.charCodeAt(0) / 255);
    const classes = [...new Set(front.labels)].filter(Boolean);
    const names = front.samples.map(plain);
    Plotly.react(part("memberships"), [{
      type: "heatmap",
      y: point.terms.map((_, q) => `C${q + 1}`),
      z: point.terms.map((_, q) => shades.slice(q * count, (q + 1) * count)),
      text: point.terms.map(() => names),
      hovertemplate: "%{text}<br>%{y}: %{z:.2f} of its largest<extra></extra>",
      colorscale: [[0, "white"], [1, "black"]],
      zmin: 0,
      zmax: 1,
      showscale: false,
    }], {
      font,
      dragmode: false, // or a finger on the plot could not scroll the page
      height: 110 + 26 * point.terms.length,
      margin: { t: 10, r: 10, b: 50, l: 50 },
      xaxis: {
        title: { text: `The ${samples}' scores` },
        tickvals: classes.map((name) => (front.labels.indexOf(name) + front.labels.lastIndexOf(name)) / 2),
        ticktext: classes.map(plain),
        automargin: true,
        fixedrange: true,
        zeroline: false,
      },
      yaxis: { autorange: "reversed", fixedrange: true },
    }, options);
  }

  const chosenFront = () => fronts.find((each) => each.title === address.get("front")) ?? fronts[0];
  let drawn;

  function chosenNumber() {
    const { points } = chosenFront();
    const asked = Number(address.get("point"));
    return points[asked - 1] ? asked : 1 + points.findIndex((each) => each.knee);
  }

  function show(number) {
    const front = chosenFront();
    const point = front.points[number - 1];
    part("choice").selectedIndex = fronts.indexOf(front);
    Object.assign(part("point"), { max: front.points.length, value: number });
    if (point === drawn) return;
    drawn = point;
    part("facts").textContent = [
      `Point ${number}${point.knee ? " (the knee)" : ""} has ${percent(point.nonzero)} non-zero scores,`,
      `and an explained share of ${point.explained.toFixed(3)}.`,
      point.beyond !== null && `Of what a single ${component} leaves, it explains ${point.beyond.toFixed(3)}.`,
      `Its distance from the data is ${point.distance.toPrecision(5)}${point.purity === null ? "" : `, and its purity is ${point.purity.toFixed(3)}`}.`,
      point.unassigned && `It leaves ${point.unassigned} of the ${samples} with no ${component}.`,
    ].filter(Boolean).join(" ");
    part("export").textContent = front.export.replace("{}", number);
    part("terms").replaceChildren();
    point.terms.forEach((terms, q) => {
      const row = part("terms").insertRow();
      row.insertCell().textContent = `C${q + 1}`;
      row.insertCell().textContent = terms.join(", ") || "(empty)";
    });
    drawMemberships(front, point);
    drawFront(front, point);
  }

  // Plotly's own choice among points that overlap is not the nearest, and a finger is not exact.
  function nearest(event) {
    const marks = part("front").querySelector(".trace").querySelectorAll(".point");
    const found = chosenFront().points.map((point, place) => {
      const box = marks[place].getBoundingClientRect();
      const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
      const distance = Math.hypot(x - event.clientX, y - event.clientY);
      return { point, number: place + 1, x, y, distance: point.knee && distance <= starSize / 2 ? -1 : distance };
    });
    return found.reduce((best, each) => (each.distance < best.distance ? each : best));
  }

  function showTip(event) {
    const { point, number, x, y } = nearest(event);
    const tip = Object.assign(part("tip"), { hidden: event.pointerType === "touch" });
    tip.textContent = `Point ${number}: ${percent(point.nonzero)} non-zero, ${point.explained.toFixed(3)} explained`;
    const half = tip.offsetWidth / 2;
    Object.assign(tip.style, { left: `${Math.min(Math.max(x, half), innerWidth - half)}px`, top: `${y}px` });
  }

  const choose = (number) => number !== chosenNumber() && address.set({ point: number, at: "explorer-front" });
  const listen = (name, event, act) => part(name).addEventListener(event, act);
  const hideTip = () => (part("tip").hidden = true);

  fronts.forEach((front) => part("choice").add(new Option(front.title)));
  listen("choice", "change", () => address.set({ front: part("choice").value, point: "", at: "explorer" }));
  // The address changes only when a drag or a held key ends, so that each is one step for Back.
  let isKeyHeld = false;
  const settle = () => isKeyHeld || choose(part("point").valueAsNumber);
  listen("point", "input", () => show(part("point").valueAsNumber));
  listen("point", "keydown", () => (isKeyHeld = true));
  listen("point", "change", settle);
  for (const event of ["keyup", "blur"]) {
    listen("point", event, () => {
      isKeyHeld = false;
      settle();
    });
  }
  listen("front", "click", (event) => choose(nearest(event).number));
  listen("front", "pointermove", showTip);
  listen("front", "pointerleave", hideTip);
  window.addEventListener("scroll", hideTip);
  address.follow(() => show(chosenNumber()));
})();
