// Keeps repeated work from piling up.

/** @param {number} ms */
export function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * Calls that come while `work` is under way lead to one more round after it, however many they are.
 * @param {() => Promise<void>} work
 */
export function oneAtATime(work) {
  let busy = false;
  let wanted = false;

  return async () => {
    wanted = true;
    while (wanted && !busy) {
      wanted = false;
      busy = true;
      await work().finally(() => (busy = false));
    }
  };
}

/**
 * Any number of calls lead to one call of `draw`, before the next frame.
 * @param {() => void} draw
 */
export function oncePerFrame(draw) {
  let waiting = false;

  return () => {
    if (!waiting) {
      waiting = true;
      requestAnimationFrame(() => {
        waiting = false;
        draw();
      });
    }
  };
}
