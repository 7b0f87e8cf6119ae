"""usage: pipelines.py SEEDS [FIRST]. Holds the passes to each other."""

import collections
import json
import pathlib
import random
import subprocess
import sys

counts = collections.Counter()


def run(*arguments):
    """The results of the last pass, or None if the run stopped."""
    done = subprocess.run(["wrightc", *arguments, "-emit=json"],
                          capture_output=True, text=True)
    assert done.returncode in (0, 1, 2) or "no test can steer" in done.stderr, (
        arguments, done.stderr)
    return None if done.returncode == 1 else json.loads(done.stdout)["results"][-1]


def process(rng, depth, events):
    kind = rng.choice(["->", "->", "->", "|||", "||", ";", "[]", "|~|"])
    if depth == 0:
        return rng.choice(events) + " -> TICK"
    left = rng.choice(events) if kind == "->" else process(rng, depth - 1, events)
    return f"({left} {kind} {process(rng, depth - 1, events)})"


def configuration(rng):
    def body(name, first, second):
        events = [f"{first}.a", f"{first}.b", f"_{second}.a", f"_{second}.b", "work"]
        return f"{process(rng, 2, events)} ; {name} [] TICK"

    return [f"""Interface Type In = a -> In [] b -> In [] TICK
Interface Type Out = _a -> Out |~| _b -> Out |~| TICK
Component A Port I = In Port O = Out Computation = {body("Computation", "I", "O")}
Component B Port I = In Port O = Out Computation = {last}
Connector L Role I = Out Role O = In
  Glue = I.a -> _O.a -> Glue [] I.b -> _O.b -> Glue [] TICK
Instances x : A y : B k : L
Attachments x.O as k.I y.I as k.O
""" for last in [body("Computation", "I", "O") for _ in range(2)]]


def chart(rng):
    def region(name):
        return [f"[*] --> {name}0"] + [
            f"{name}{rng.randrange(3)} --> {name}{rng.randrange(3)} : "
            + rng.choice("abc") + rng.choice(["", "", " [ok()]", " / beep()"])
            for _ in range(4)]

    lines = ["[*] --> Off", "Off --> On : d", "On --> Off : e", "state On {",
             *region("p"), "--", *region("q"), "}"]
    edited = list(lines)
    edited[rng.randrange(5, 9)] = region("p")[1]
    return ["@startuml M\n" + "\n".join(text) + "\n@enduml\n"
            for text in (lines, edited)]


def conforms(inputs, before, traces, ends=False):
    """For each trace, whether the model allows it after those passes."""
    names = [f"{number}.trace" for number in range(len(traces))]
    for name, events in zip(names, traces):
        pathlib.Path(name).write_text("".join(e + "\n" for e in events) + "#\n")
    conform = f"conform<prefix={str(not ends).lower()};coverage=false>"
    passes = ",".join([*before, conform])
    rows = run(*inputs, *names, "-passes=" + passes)["traces"] if traces else []
    return [row["verdict"] == "pass" for row in rows]


def try_seed(seed):
    rng = random.Random(seed)
    is_wright = seed % 2 == 0
    old, new = (f"{name}.{'wrt' if is_wright else 'puml'}" for name in ("old", "new"))
    for name, text in zip((old, new), (configuration if is_wright else chart)(rng)):
        pathlib.Path(name).write_text(text)
    receiver = "x" if is_wright else "m"
    pathlib.Path("s.scn").write_text(
        "scenario S { " + ("" if is_wright else "u -> m : d; ")
        + f"loop {{ alt {{ u -> {receiver} : a }} else {{ u -> {receiver} : "
        + ("work" if is_wright else "e") + " } } }")
    hidden = rng.choice(["x.*", "*.b", "y.I.*"] if is_wright else "abe")
    transforms = [f"observe<hide={hidden}>", "project<skip-unknown>", "lts",
                  rng.choice(["minimize", "minimize<trace>", "minimize<strong>"])]
    before = rng.sample(transforms, rng.randrange(4))

    for derive in ["atc", "cover"] if is_wright else ["atc"]:
        if suite := run(old, "s.scn", "-passes=" + ",".join([*before, derive])):
            tests = [test["events"] for test in suite["tests"]]
            assert all(conforms([old, "s.scn"], before, tests)), (before, derive)
            counts["tests"] += len(tests)

    if is_wright:
        # Where every part can always end, so can every test.
        if all(row["verdict"] == "pass" for row in run(old, "-passes=check")["checks"]
               if row["test"] in ("deadlock", "stuck")):
            tests = [test["events"] for test in run(old, "-passes=cover")["tests"]]
            assert all(conforms([old], [], tests, ends=True))
            counts["whole tests"] += len(tests)
        seen = [name for name in before if name.startswith("observe")]
        faults = run(old, "-passes=" + ",".join([*seen, "cover<faults>", "mutate"]))
        assert all(row["reason"] for row in faults["faults"]
                   if row["status"] != "caught")
        counts["faults"] += faults["caught"]

    traces = [row["trace"] for row in run(old, "-passes=check")["checks"]
              if row["verdict"] == "fail" and row["test"] in ("deadlock", "livelock")]
    assert all(conforms([old], [], traces))
    counts["failures"] += len(traces)

    before = [name for name in before if not name.startswith("project")]
    changes = run(new, "-baseline=" + old, "-passes=" + ",".join([*before, "diff"]))
    rows = [row for row in changes["changes"] if row.get("traceOfSystem")]
    traces = [row["trace"] for row in rows]
    for row, was, now in zip(rows, *(conforms([name], before, traces)
                                     for name in (old, new))):
        assert {"removed": was, "added": now}.get(row["change"], was or now), row
        if row["difference"].endswith("version can do this") and not is_wright:
            assert (was, now) == ("old" in row["difference"],
                                  "new" in row["difference"]), row
        counts["witnesses"] += 1


first = int(sys.argv[2]) if len(sys.argv) > 2 else 0
for number in range(first, first + int(sys.argv[1])):
    print("seed", number, flush=True)
    try_seed(number)
print(dict(counts))
assert len(+counts) == 5
