// The peer of machines.py: xstate's shortest paths for three counters.
const { assign, createMachine } = require("xstate");
const { getShortestPaths } = require("xstate/graph");

const most = Number(process.argv[2]);
const names = ["a", "b", "c"];
const on = {
  finish: {
    target: "done",
    guard: ({ context }) => names.every((name) => context[name] === most),
  },
};
for (const name of names)
  on[name] = {
    guard: ({ context }) => context[name] < most,
    actions: assign({ [name]: ({ context }) => context[name] + 1 }),
  };
const machine = createMachine({
  initial: "counting",
  context: { a: 0, b: 0, c: 0 },
  states: { counting: { on }, done: {} },
});
console.log(`${getShortestPaths(machine).length} paths`);
