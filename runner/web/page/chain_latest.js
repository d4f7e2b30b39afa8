/**
 * Makes `work` run one call at a time. Calls that come meanwhile become one more, so a slow server builds no queue.
 * @param {() => Promise<void>} work
 */
export function oneAtATime(work) {
  let busy = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (busy) return;
    busy = true;
    try {
      while (wanted) {
        wanted = false;
        await work();
      }
    } finally {
      busy = false;
    }
  };
}
