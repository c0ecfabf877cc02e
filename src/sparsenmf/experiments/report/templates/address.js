// The page's state lives after the # of its address, so that Back and links work.
// It is never sent to a server, as a query after a ? would be.
const address = (() => {
  const read = () => new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
  const followers = [];
  let state = read();

  // `continues` is for a change that only goes on from the last one, such as the next letter typed.
  function set(changes, continues = false) {
    for (const [key, value] of Object.entries(changes)) {
      if (value === "") state.delete(key);
      else state.set(key, value);
    }
    const hash = `#${state}`;
    try {
      if (hash !== (location.hash || "#")) history[continues ? "replaceState" : "pushState"](null, "", hash);
    } catch {
      // A page inside a sandboxed frame may not change its address, but must still work.
    }
    for (const show of followers) show();
  }

  function restore() {
    state = read();
    for (const show of followers) show();
  }

  function follow(show) {
    followers.push(show);
    show();
  }

  window.addEventListener("hashchange", restore);
  // After Back, a browser may set the controls again without an event.
  window.addEventListener("pageshow", () => setTimeout(() => followers.forEach((show) => show())));
  return { get: (key) => state.get(key) ?? "", set, follow };
})();
