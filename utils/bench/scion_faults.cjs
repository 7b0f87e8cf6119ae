// The half of scxml_faults.py that runs SCION. It reads a job as JSON, and prints
// a line of JSON for each faulty chart.
const { isDeepStrictEqual } = require("util");
const { load, play, start, testsOf } = require("../scion/player.js");

const { wrightc, chart, pipelines, faulty, walks, onlyStates } =
  JSON.parse(require("fs").readFileSync(0, "utf8"));

function observe(model, walk) {
  try {
    return walk.map(start(model)).map((found) => (onlyStates ? found?.states : found));
  } catch (error) {
    return error.message;
  }
}

async function fails(fresh, scripts) {
  for (const script of scripts) if (play(await fresh(), script)) return true;
  return false;
}

(async () => {
  const correct = await load(chart);
  const suites = [];
  for (const passes of pipelines) {
    const all = testsOf(wrightc, chart, passes).map((test) => test.script);
    for (const step of onlyStates ? all.flat() : []) step.given = step.variables = null;
    // A chart has no way to take an input.
    suites.push(all.filter((script) => !script.some((step) => step.given)));
    console.error(`${passes}: ${suites.at(-1).length} of ${all.length} tests can run`);
    if (await fails(correct, suites.at(-1)))
      throw new Error(`the suite of ${passes} fails on the correct chart`);
  }
  const expected = [];
  for (const walk of walks) expected.push(observe(await correct(), walk));
  for (const file of faulty) {
    const fresh = await load(file);
    const caught = [];
    for (const scripts of suites) caught.push(await fails(fresh, scripts));
    let shows = caught.includes(true);
    for (let i = 0; i < walks.length && !shows; ++i)
      shows = !isDeepStrictEqual(observe(await fresh(), walks[i]), expected[i]);
    console.log(JSON.stringify({ shows, caught }));
  }
})();
