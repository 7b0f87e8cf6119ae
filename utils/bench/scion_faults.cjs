// The half of scxml_faults.py that runs SCION. It reads a job as JSON, and prints
// a line of JSON for each faulty chart.
const { isDeepStrictEqual } = require("util");
const { canPlay, load, play, start, testsOf } = require("../scion/player.js");

const { wrightc, chart, runnable, pipelines, faulty, walks } =
  JSON.parse(require("fs").readFileSync(0, "utf8"));

function observe(model, walk) {
  try {
    return walk.map(start(model));
  } catch (error) {
    return error.message;
  }
}

// How the first script that fails does so.
async function failure(fresh, scripts) {
  for (const script of scripts) {
    const difference = play(await fresh(), script);
    if (difference) return difference;
  }
  return null;
}

(async () => {
  const correct = await load(runnable);
  const suites = [];
  for (const passes of pipelines) {
    const all = testsOf(wrightc, chart, passes).map((test) => test.script);
    suites.push(all.filter(canPlay));
    console.error(`${passes}: ${suites.at(-1).length} of ${all.length} tests can run`);
    const wrong = await failure(correct, suites.at(-1));
    if (wrong) throw new Error(`${passes} fails on the correct chart, at ${wrong}`);
  }
  const expected = [];
  for (const walk of walks) expected.push(observe(await correct(), walk));
  for (const file of faulty) {
    const fresh = await load(file);
    const caught = [];
    for (const scripts of suites) caught.push((await failure(fresh, scripts)) !== null);
    let shows = caught.includes(true);
    for (let i = 0; i < walks.length && !shows; ++i)
      shows = !isDeepStrictEqual(observe(await fresh(), walks[i]), expected[i]);
    console.log(JSON.stringify({ shows, caught }));
  }
})();
