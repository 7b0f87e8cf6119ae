#!/usr/bin/env python3
"""Times every reader, pass and output on several shapes, at a size and ten times it.

It prints each job's CPU time and memory at the larger size, and by how much they and
the output grew. A job whose time grew much more than its input and output is marked.
So is one that is slower than in the build that --beside names.
"""

import argparse
import contextlib
import math
import re
import shlex
import shutil
import tempfile
from pathlib import Path
from typing import Callable

import shapes
import systems
from harness import ROOT, WRIGHTC, Measurement, heading, measure, output, row

PATHS = ["", "-passes=bpath,cpath,ipath", "-passes=bpath -emit=json",
         "-passes=bg -o made.pnml", "-only made.pnml -passes=summary", "-passes=icg",
         "-passes=check", "-passes=bpath -emit=html", "-passes=bg -emit=dot",
         "-baseline=old.wrt -passes=diff"]
COVER = ["-passes=cover -o made.suite",
         "-baseline=old.wrt -suite=made.suite -passes=select",
         "-passes=observe<hide=*>,minimize"]
SMALL = ["-passes=lts<count>", "-passes=atc", "-passes=minimize -emit=aut"]
GRAPH = ["-passes=summary", "-emit=aut", "-passes=minimize -emit=aut",
         "-passes=minimize<strong>,summary",
         "-passes=observe<hide=e0>,minimize,summary",
         "-passes=check -emit=junit-xml", "-passes=atc -o made.suite",
         "-passes=atc<states>", "-baseline=old.aut -passes=diff",
         "-baseline=old.aut -suite=made.suite -passes=select",
         "run.jsonl -passes=conform<prefix>", "-emit=svg"]
MACHINE = ["-passes=flatten -emit=scxml", "-passes=simulate<event=e0>",
           "use.scn -passes=project", "use.scn -passes=project -emit=html",
           "-passes=minimize<trace>,summary", "-emit=mapping", "-emit=mermaid",
           *(f"-mapping=map.yaml -passes=atc -emit={code}"
             for code in ("gtest", "junit", "pytest")),
           *(f"-baseline=old.scxml -passes=select -emit={names}"
             for names in ("pytest-ids", "maven-filter", "surefire-includes"))]
CLASSES = ["-emit=ord", "-passes=order", "-passes=order<minimize=specific>",
           "-passes=eord,levels<direct>", "-passes=compare",
           "-passes=filter<drop=p1.*>,group,order", "-passes=order -emit=html",
           "-baseline=old.ord -passes=firewall"]
SYSTEM = ["-passes=check", *COVER[:2], "-baseline=old.wrt -passes=diff"]
MUTATE = ["-suite=made.suite -passes=mutate"]
CHART = ["-passes=check", "-passes=cover -o made.suite",
         "-baseline=old.puml -suite=made.suite -passes=select",
         "-baseline=old.puml -passes=diff", *MUTATE]

# A job is the arguments after the model. One that starts with -only names its own.
JOBS: dict[str, tuple[Callable[[int], shapes.Files], list[str]]] = {
    "Wright, long chain": (shapes.wright_chain, PATHS + COVER + SMALL),
    "Wright, wide choice": (shapes.wright_choice, PATHS + COVER + SMALL),
    "Wright, pipeline": (shapes.wright_pipeline, PATHS + COVER + MUTATE + [
        "run.trace -passes=conform<prefix>"]),
    "Wright, hub": (shapes.wright_hub, PATHS + COVER),
    "Wright, ring": (shapes.wright_ring, ["-passes=check", "-passes=cover"]),
    "Wright, many units": (shapes.wright_types,
                           PATHS + ["-passes=lts<count>,cover,atc"]),
    "Wright, data": (shapes.wright_data, SYSTEM + MUTATE + ["-emit=wright"]),
    "Wright, properties": (shapes.wright_properties, ["-passes=check<property>"]),
    "tiers": (shapes.system(systems.tiers, lambda n: (n / 200)**0.5, "query"),
              SYSTEM + MUTATE),
    "handlers": (shapes.system(systems.handlers, lambda n: n / 200, "work"),
                 SYSTEM + MUTATE),
    "pubsub": (shapes.system(systems.pubsub, lambda n: n / 200, "handle"),
               SYSTEM + MUTATE),
    "two-phase commit": (
        shapes.system(systems.two_phase_in_turn, lambda n: n / 400, "Computation [] P"),
        SYSTEM + MUTATE),
    "two-phase commit in parallel": (
        shapes.system(systems.two_phase, lambda n: n / 660, "Computation [] P"),
        SYSTEM + MUTATE),
    "tree": (shapes.system(systems.tree, lambda n: math.log2(n / 160), "work"),
             SYSTEM + MUTATE + ["-passes=ipath"]),
    "mesh": (shapes.system(systems.mesh, lambda n: (n / 50)**0.5, "Send"),
             SYSTEM + MUTATE),
    "pool": (shapes.wright_pool, [
        "-mapping=map.yaml -passes=cover -emit=pytest",
        "-mapping=map.yaml run.trace -passes=conform<prefix>"]),
    "clients": (shapes.wright_clients, ["use.scn -passes=project", "-passes=atc"]),
    "LTS, long chain": (shapes.aut(shapes.chain), GRAPH),
    "LTS, wide choice": (shapes.aut(shapes.star), GRAPH),
    "LTS, dense": (shapes.aut(shapes.dense), GRAPH),
    "LTS, random": (shapes.aut(shapes.tangle), GRAPH),
    "SCXML, long chain": (shapes.scxml(shapes.chain), MACHINE),
    "SCXML, wide choice": (shapes.scxml(shapes.star), MACHINE),
    "SCXML, random": (shapes.scxml(shapes.tangle), MACHINE),
    "regions": (shapes.regions, CHART),
    "tabs": (shapes.tabs, CHART),
    "flower": (shapes.flower, ["use.scn -passes=project"]),
    "machine with data": (shapes.counters, CHART + [
        "-passes=atc", "-passes=simulate<event=more>",
        "-mapping=map.yaml -suite=made.suite -emit=pytest"]),
    "GraphWalker": (shapes.graphwalker, ["-passes=summary", "-passes=atc"]),
    "Petri net": (shapes.net, ["-passes=lts<count>", "-passes=check", "-passes=atc"]),
    "spans": (shapes.spans, ["-passes=learn -o made.wrt",
                             "-only made.wrt new.spans -passes=conform",
                             "-only made.wrt -passes=check",
                             "-only made.wrt -passes=cover"]),
    "diagrams": (shapes.diagrams, [f"-only {name} -passes=summary" for name in (
        "new.puml", "machine.mmd", "many.md", "machine.uml")]),
    "classes, layered": (shapes.triples(shapes.class_edges), CLASSES),
    "classes, one ring": (
        shapes.triples(lambda n: [(i, (i + 1) % n) for i in range(n)]), CLASSES),
    "jar": (shapes.jar, ["-passes=summary", "-passes=eord,order"]),
    "code": (shapes.program, [
        f"runs.info -baseline=old.cfg -passes=select -emit={form}"
        for form in ("text", "gtest-filter", "ctest-regex")]),
}
KILLED = 128 + 9
ENDINGS = {1: ", refused (!)", 3: ", at a limit"}


def run(program: Path, folder: Path, job: str, cap: int) -> tuple[Measurement, int]:
    words = shlex.split(job)
    model = [] if words[:1] == ["-only"] else [next(folder.glob("new.*")).name]
    words = [word for word in words if word != "-only"]
    with contextlib.chdir(folder):
        found = measure(["prlimit", f"--cpu={cap}", program, *model, *words], runs=1,
                        stdout="out", allowed=(0, 1, 2, 3, KILLED))
    written = folder / (words[-1] if "-o" in words else "out")
    return found, written.stat().st_size if written.exists() else 0


def compare(other: Path, folder: Path, job: str, cap: int, ours: Measurement) -> str:
    """The other build's time. A job that seems slower gets more runs of both."""
    def is_slower() -> bool:
        return best > 1.15 * theirs.cpu + 0.005
    best, theirs = ours.cpu, run(other, folder, job, cap)[0]
    if theirs.status not in (0, 2, KILLED):
        return "refused"
    for _ in range(2):
        if is_slower():
            best = min(best, run(WRIGHTC, folder, job, cap)[0].cpu)
            theirs.cpu = min(theirs.cpu, run(other, folder, job, cap)[0].cpu)
    return f"{theirs.cpu:.2f}" + " (!)" * is_slower()


def report_untimed() -> None:
    """Names each pass and output format that no job uses."""
    jobs = " ".join(job for _, own in JOBS.values() for job in own)
    passes, *_, formats = output([WRIGHTC, "-print-passes"]).split("\n\n")
    for name in re.findall(r"^  (\S+)", passes + "\n" + formats, re.M):
        if not re.search(rf"[=,.]{name}\b", jobs):
            print(f"no job uses '{name}'")


def time_start() -> None:
    example = ROOT / "docs/examples/client-server.wrt"
    pairs = [(measure([WRIGHTC, example, "-passes=bpath,cpath"], runs=1).cpu,
              measure(["opt-19", "--version"], runs=1).cpu) for _ in range(50)]
    heading("The README's example", "`opt-19 --version`")
    row(*(f"{1000 * min(times):.1f} ms" for times in zip(*pairs)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=2000)
    parser.add_argument("--cap", type=int, default=30, help="CPU seconds for each run")
    parser.add_argument("--only", default="", help="a regex for shape and job")
    parser.add_argument("--beside", type=Path, help="another build's wrightc")
    options = parser.parse_args()

    report_untimed()
    time_start()
    heading("Shape", "Job", "CPU s", "MiB", "Time grew", "Memory grew", "Output grew",
            *["The other build"] * bool(options.beside))
    for shape, (make, jobs) in JOBS.items():
        jobs = [job for job in jobs if re.search(options.only, f"{shape} {job}")]
        with tempfile.TemporaryDirectory() as name:
            folders = [Path(name, "small"), Path(name, "large")]
            for folder, size in zip(folders, (options.size, 10 * options.size)):
                folder.mkdir()
                for file, text in (make(size) if jobs else {}).items():
                    (folder / file).write_bytes(
                        text.encode() if isinstance(text, str) else text)
            # Each build reads the files that it made itself.
            twin = Path(name, "twin")
            shutil.copytree(folders[1], twin)
            for job in jobs:
                needs = re.findall(r"(?:=|-only )(made\.\w+)", job)
                if not all((f / file).exists() for f in folders for file in needs):
                    row(shape, f"`{job}`", "its input was not made (!)")
                    continue
                (small, few), (large, many) = (
                    run(WRIGHTC, folder, job, options.cap) for folder in folders)
                growth, written = large.cpu / small.cpu, (many + 1) / (few + 1)
                slow = large.cpu > options.cap - 1 or growth > 2 * max(10, written)
                row(shape, f"`{job}`" if job else "read and print",
                    f"{large.cpu:.2f}" + ENDINGS.get(large.status, ""),
                    f"{large.mebibytes:.0f}", f"{growth:.1f}" + " (!)" * slow,
                    f"{large.peak_bytes / small.peak_bytes:.1f}", f"{written:.1f}",
                    *([compare(options.beside.resolve(), twin, job, options.cap, large)]
                      if options.beside else []))


if __name__ == "__main__":
    main()
