// Plays the scripts of wrightc's tests on SCION, in virtual time.

const { spawnSync } = require("child_process");
const { isDeepStrictEqual, promisify } = require("util");
const scion = require("@scion-scxml/scxml");

const MOST_STEPS = 10_000;

function testsOf(wrightc, chart, passes) {
  const { stdout } = spawnSync(wrightc, [chart, `-passes=${passes}`, "-emit=json"],
                               { encoding: "utf8", maxBuffer: Infinity });
  return JSON.parse(stdout).results[0].tests;
}

// A function that gives a model of the chart with variables of its own.
async function load(chart) {
  const parsed = await promisify(scion.pathToModel)(chart);
  return () => promisify(parsed.prepare).call(parsed);
}

// Starts a model. The result takes a step of a script, and gives what a test
// then finds, or null once the machine has ended.
function start(model) {
  let timers = [];
  let steps = 0;
  const machine = new scion.core.Statechart(model, {
    console: { log() {}, error() {} },
    customSend(event, { delay = 0 }) {
      timers.push({ left: delay, event });
      timers.sort((a, b) => a.left - b.left);
    },
    customCancel(id) {
      timers = timers.filter(({ event }) => event.sendid !== id);
    },
  });
  machine.on("onSmallStepBegin", () => {
    if (++steps > MOST_STEPS) throw new Error("it never comes to rest");
  });
  machine.start();
  return (step) => {
    steps = 0;
    if (step.event) machine.gen({ name: step.event, data: step.data ?? {} });
    for (let wait = step.wait ?? 0; ; ) {
      const passed = Math.min(wait, timers[0]?.left ?? wait);
      timers.forEach((timer) => (timer.left -= passed));
      wait -= passed;
      if (timers[0]?.left !== 0) break;
      machine.gen(timers.shift().event);
    }
    const [states, , , variables] = JSON.parse(JSON.stringify(machine.getSnapshot()));
    return machine.isFinal() ? null : { states: states.sort(), variables };
  };
}

// The first step at which SCION differs from the script, as text.
function play(model, script) {
  try {
    const take = start(model);
    for (const [number, step] of script.entries()) {
      const found = take(step);
      if (!found) return null;
      if (!isDeepStrictEqual(found.states, [...step.states].sort()))
        return `step ${number}: in ${found.states}, not ${step.states}`;
      for (const [name, value] of Object.entries(step.variables ?? {}))
        if (!isDeepStrictEqual(found.variables[name], value))
          return `step ${number}: ${name} is ${found.variables[name]}, not ${value}`;
    }
    return null;
  } catch (error) {
    return error.message;
  }
}

module.exports = { load, play, start, testsOf };
