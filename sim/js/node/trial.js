// The workflow and the memo on which a learner's engine is tried.

/** @typedef {(id: string, fn: () => Promise<number>) => unknown} Step */

host.tryEngine = async (engine, judge, stages, starts, catches) => {
  /**
   * @param {Step} step
   * @param {JudgedCall} call
   * @param {boolean} parallel
   */
  async function perform(step, call, parallel) {
    const fn = async () => {
      call.began();
      if (parallel) await new Promise((resolve) => setTimeout(resolve, 1));
      call.ended();
      return call.value;
    };
    try {
      call.answered(host.inspect(await step(call.id, fn)));
    } catch (thrown) {
      call.threw();
      if (catches) call.caught(thrown instanceof Error ? String(thrown) : host.inspect(thrown));
      throw thrown;
    }
  }

  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let pause;

  // Forgetting the timer lets the run that it belongs to be collected.
  function endPause() {
    if (pause) clearTimeout(pause);
    pause = undefined;
  }

  /** @param {Step} step */
  async function workflow(step) {
    const run = judge.enter();
    endPause();
    for (const stage of stages) {
      const branches = stage.map((planned) => {
        const call = judge.ask(run, planned);
        const promise = perform(step, call, stage.length > 1);
        call.track(promise);
        return promise;
      });
      await (branches.length > 1 ? Promise.all(branches) : branches[0]);
    }
    const wait = judge.pause(run);
    if (wait > 0) {
      await new Promise((resolve) => (pause = setTimeout(resolve, wait)));
      endPause();
    }
    judge.returned(run);
  }

  const memo = {
    has: (/** @type {unknown} */ key) => judge.load(String(key))[1],
    get(/** @type {unknown} */ key) {
      const [value, found] = judge.load(String(key));
      return found ? value : undefined;
    },
    set: (/** @type {unknown} */ key, /** @type {unknown} */ value) => judge.save(String(key), host.inspect(value)),
  };

  // A file with a top-level await gives a promise of its engine.
  const start = /** @type {(flow: typeof workflow, store: typeof memo) => unknown} */ (await engine);
  for (let i = 0; i < starts; i++) {
    await start(workflow, memo);
    judge.ended();
  }
};
