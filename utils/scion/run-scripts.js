#!/usr/bin/env node
// Checks that SCION does what the script of each test says, in virtual time.
//
//   npm install @scion-scxml/scxml
//   NODE_PATH=node_modules utils/scion/run-scripts.js WRIGHTC PASSES CHART.scxml...
//
// A test that needs an opaque condition to hold is passed over.

const { canPlay, load, play, testsOf } = require("./player.js");

const [wrightc, passes, ...charts] = process.argv.slice(2);

(async () => {
  const count = { charts: 0, tests: 0, steps: 0, "passed over": 0, differ: 0 };
  for (const chart of charts) {
    const fresh = await load(chart);
    ++count.charts;
    for (const { id, script } of testsOf(wrightc, chart, passes)) {
      if (!canPlay(script)) {
        ++count["passed over"];
        continue;
      }
      ++count.tests;
      count.steps += script.length;
      const difference = play(await fresh(), script);
      count.differ += difference !== null;
      if (difference) console.log(`${chart}: ${id}: ${difference}`);
    }
  }
  console.log(count);
  process.exit(count.differ ? 1 : 0);
})();
