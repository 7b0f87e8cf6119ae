#!/usr/bin/env node
// Checks that SCION does what the script of each test says, in virtual time.
//
//   npm install @scion-scxml/scxml
//   NODE_PATH=node_modules utils/scion/run-scripts.js WRIGHTC PASSES CHART.scxml...
//
// A test that gives an input is passed over, since a chart has no way to take it.

const { spawnSync } = require("child_process");
const { isDeepStrictEqual, promisify } = require("util");
const scion = require("@scion-scxml/scxml");

const [wrightc, passes, ...charts] = process.argv.slice(2);

// The first step at which SCION differs, as text.
function play(model, script) {
  let timers = [];
  const machine = new scion.core.Statechart(model, {
    console: { log() {} },
    customSend(event, { delay = 0 }) {
      timers.push({ left: delay, event });
      timers.sort((a, b) => a.left - b.left);
    },
    customCancel(id) {
      timers = timers.filter(({ event }) => event.sendid !== id);
    },
  });
  for (const [number, step] of script.entries()) {
    if (number === 0) machine.start();
    if (step.event) machine.gen({ name: step.event, data: step.data ?? {} });
    for (let wait = step.wait ?? 0; ; ) {
      const passed = Math.min(wait, timers[0]?.left ?? wait);
      timers.forEach((timer) => (timer.left -= passed));
      wait -= passed;
      if (timers[0]?.left !== 0) break;
      machine.gen(timers.shift().event);
    }
    const [states, , , data] = JSON.parse(JSON.stringify(machine.getSnapshot()));
    if (machine.isFinal()) return null;
    if (!isDeepStrictEqual(states.sort(), [...step.states].sort()))
      return `step ${number}: in ${states}, not ${step.states}`;
    for (const [name, value] of Object.entries(step.variables ?? {}))
      if (!isDeepStrictEqual(data[name], value))
        return `step ${number}: ${name} is ${data[name]}, not ${value}`;
  }
  return null;
}

(async () => {
  const count = { charts: 0, tests: 0, steps: 0, "passed over": 0, differ: 0 };
  for (const chart of charts) {
    const { stdout } = spawnSync(wrightc, [chart, `-passes=${passes}`, "-emit=json"],
                                 { encoding: "utf8", maxBuffer: Infinity });
    const parsed = await promisify(scion.pathToModel)(chart);
    ++count.charts;
    for (const { id, script } of JSON.parse(stdout).results[0].tests) {
      if (script.some((step) => step.given)) {
        ++count["passed over"];
        continue;
      }
      ++count.tests;
      count.steps += script.length;
      // Each test needs variables of its own.
      const model = await promisify(parsed.prepare).call(parsed);
      const difference = play(model, script);
      count.differ += difference !== null;
      if (difference) console.log(`${chart}: ${id}: ${difference}`);
    }
  }
  console.log(count);
  process.exit(count.differ ? 1 : 0);
})();
