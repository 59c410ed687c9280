// Keeps the timeline and the camera path in step with the preview, and seeks when a span is clicked.
// The panels are replaced as results arrive, so nothing here holds on to an element.
(() => {
  const find = (selector) => document.querySelector(selector);
  const timed = (selector) => [...document.querySelectorAll(`${selector}[data-start]`)];

  // Marks the last element that has begun by `time`. Returns it.
  function markCurrent(selector, time) {
    const all = timed(selector);
    const current = all.findLast((element) => element.dataset.start <= time) ?? all[0];
    for (const element of all) element.classList.toggle("current", element === current);
    return current;
  }

  let shownTime;
  function follow() {
    requestAnimationFrame(follow);
    const tracks = find(".tracks");
    const time = find(".viewer video")?.currentTime ?? 0;
    if (!tracks || (time === shownTime && find(".span.current"))) return;
    shownTime = time;
    markCurrent(".span", time);

    const shot = markCurrent(".shot-path", time);
    for (const svg of shot?.querySelectorAll("svg") ?? []) {
      svg.pauseAnimations();
      svg.setCurrentTime(time - shot.dataset.start);
    }

    const playhead = find(".playhead");
    playhead.style.setProperty("--start", time);
    const scroller = tracks.parentElement;
    const x = playhead.offsetLeft - scroller.scrollLeft;
    if ((x < 0 || x > scroller.clientWidth) && !scroller.matches(":hover")) scroller.scrollLeft += x - 20;
  }

  document.addEventListener("click", ({ target }) => {
    const span = target.closest(".span");
    const video = find(".viewer video");
    // A little past the start, so that rounding cannot show the last frame of the shot before.
    if (span && video) video.currentTime = Number(span.dataset.start) + 0.02;
  });

  // `default` alone is not enough for a track that is added to the page after its video.
  document.addEventListener("loadedmetadata", ({ target }) => {
    for (const track of target.textTracks) track.mode = "showing";
  }, true);

  follow();
})();
