// Plays the scripts of wrightc's tests on SCION, in virtual time.

const { spawnSync } = require("child_process");
const { isDeepStrictEqual, promisify } = require("util");
const vm = require("vm");
const scion = require("@scion-scxml/scxml");

const MOST_STEPS = 10_000;
// The globals that are no variables of a chart.
const HOST = ["console", "global", "module", "require", "__filename", "__dirname"];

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

// A test sets inputs and first values by their names. It has no way to make a
// condition hold that wrightc could not evaluate.
const canPlay = (script) =>
  script.every((step) => Object.keys(step.given ?? {}).every((key) => /^\w+$/.test(key)));

// The result takes each step of a script in turn, from the start-up on, and
// gives what a test then finds.
function start(model) {
  const globals = model._executionContext;
  const clock = vm.runInContext("Date", globals);
  let timers = [];
  let now = 0;
  let steps = 0;
  let entered;
  clock.now = () => now;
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
  machine.on("onEntry", (state) => (entered = state));
  return (step) => {
    steps = 0;
    Object.assign(globals, step.given);
    // A script has the whole of an event's data under the name "data".
    const data = step.data?.data ?? step.data ?? {};
    if (!entered) machine.start();
    else if (step.event && !machine.isFinal()) machine.gen({ name: step.event, data });
    for (let wait = step.wait ?? 0; ; ) {
      const passed = Math.min(wait, timers[0]?.left ?? wait);
      timers.forEach((timer) => (timer.left -= passed));
      wait -= passed;
      now += passed;
      if (timers[0]?.left !== 0 || machine.isFinal()) break;
      machine.gen(timers.shift().event);
    }
    const own = Object.entries(globals).filter(([name]) => !HOST.includes(name));
    return {
      states: machine.isFinal() ? [entered] : machine.getConfiguration().sort(),
      variables: JSON.parse(JSON.stringify(Object.fromEntries(own))),
    };
  };
}

// The first step at which SCION differs from the script, as text.
function play(model, script) {
  try {
    const take = start(model);
    for (const [number, step] of script.entries()) {
      const found = take(step);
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

module.exports = { canPlay, load, play, start, testsOf };
