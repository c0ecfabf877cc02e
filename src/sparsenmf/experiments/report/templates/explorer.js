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
      hoverinfo: "skip",
      ...style,
    });
    const traces = [
      trace(front.points, {
        mode: "lines+markers",
        marker: { color: "#0173b2", size: 7 },
        hoverinfo: "all",
        hovertemplate: "%{x:.1%} non-zero, %{y:.3f} explained<extra></extra>",
      }),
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
      hovermode: "closest",
      margin: { t: 10, r: 10, b: 45, l: 50 },
      xaxis: { title: { text: "Share of the scores that are not zero" }, fixedrange: true },
      yaxis: { title: { text: "Explained share" }, fixedrange: true },
    }, options);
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

  function show() {
    const front = chosenFront();
    const asked = Number(address.get("point"));
    const number = front.points[asked - 1] ? asked : 1 + front.points.findIndex((each) => each.knee);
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
  function pick(event) {
    const { points } = chosenFront();
    const marks = part("front").querySelector(".trace").querySelectorAll(".point");
    const distances = Array.from(marks, (mark, place) => {
      const box = mark.getBoundingClientRect();
      const distance = Math.hypot(box.x + box.width / 2 - event.clientX, box.y + box.height / 2 - event.clientY);
      return points[place].knee && distance <= starSize / 2 ? -1 : distance;
    });
    address.set({ point: 1 + distances.indexOf(Math.min(...distances)), at: "cost" });
  }

  fronts.forEach((front) => part("choice").add(new Option(front.title)));
  part("choice").addEventListener("change", () => address.set({ front: part("choice").value, point: "", at: "cost" }));
  // One drag of the slider is one step for Back.
  let isDragged = false;
  part("point").addEventListener("input", () => {
    address.set({ point: part("point").value, at: "cost" }, isDragged);
    isDragged = true;
  });
  part("point").addEventListener("change", () => (isDragged = false));
  // The click that Plotly makes of a tap has no position.
  let pressed;
  part("front").addEventListener("pointerdown", (event) => (pressed = event));
  part("front").addEventListener("click", () => pick(pressed));
  address.follow(show);
})();
