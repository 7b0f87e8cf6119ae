"""usage: chain.py SEED EDITS. Edits a random program, optimised, again and again."""

import random
import re
import subprocess
import sys
from pathlib import Path

TESTS, FUNCTIONS = 12, 8
# Where each function is defined: an inline one has a copy in each of its users.
FILES = ["a.cpp", "b.cpp", "shared.h"]
rng = random.Random(int(sys.argv[1]))


def statement(function):
    later = [f"f{n}(x + {rng.randrange(3)})" for n in range(function + 1, FUNCTIONS)]
    value = rng.choice([*later, str(rng.randrange(99)), f"g{rng.randrange(3)}",
                        f"*table[{rng.randrange(2)}]"])
    action = rng.choice([f"r = r * 3 + {value};", f"return r + {value};"])
    return f"  if (x % {rng.randrange(3, 9)} == {rng.randrange(3)})\n    {action}\n"


def write():
    texts = dict.fromkeys(FILES, '#include "shared.h"\n')
    texts["shared.h"] = "extern unsigned g0, g1, g2, *table[2];\n" + "".join(
        f"{'inline ' * (home == 'shared.h')}unsigned f{n}(unsigned);\n"
        for n, home in enumerate(homes))
    for n, (home, body) in enumerate(zip(homes, bodies)):
        texts[home] += (f"unsigned f{n}(unsigned x) {{\n  unsigned r = x;\n"
                        f"{''.join(body)}  return r;\n}}\n")
    texts["data.cpp"] = "unsigned g0 = {}, g1 = {}, g2 = {};\n".format(*values)
    texts["table.cpp"] = '#include "shared.h"\nunsigned *table[2] = {&g0, &g1};\n'
    for name, text in texts.items():
        if not Path(name).exists() or Path(name).read_text() != text:
            Path(name).write_text(text)


def edit():
    function = rng.randrange(FUNCTIONS)
    body, kind = bodies[function], rng.randrange(5)
    place = rng.randrange(len(body))
    if kind == 0:
        values[rng.randrange(3)] += 1
    elif kind == 1:
        body.insert(place, statement(function))
    elif kind == 2 and function > 1:
        homes[function] = rng.choice(FILES)
    else:
        condition = body[place].splitlines(True)[0]
        body[place] = condition + statement(function).splitlines(True)[1]


def retest():
    write()
    said = subprocess.run(["wright-retest", "--", "-DCMAKE_CXX_FLAGS=-O2"], check=True,
                          capture_output=True, text=True).stdout
    outputs = [subprocess.check_output(["build/wright-retest/tree/tests", str(n)])
               for n in range(TESTS)]
    return {int(n) for n in re.findall(r"^retest t(\d+):", said, re.M)}, outputs


Path("main.cpp").write_text("""
extern "C" int printf(const char *, ...), atoi(const char *);
unsigned f0(unsigned), f1(unsigned);
int main(int, char **v) {
  int n = atoi(v[1]);
  printf("%u", n & 1 ? f0(n / 2) : f1(n / 2));
}
""")
Path("CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.20)
project(chain CXX)
enable_testing()
add_library(parts SHARED a.cpp b.cpp data.cpp table.cpp)
add_executable(tests main.cpp)
target_link_libraries(tests parts)
foreach(n RANGE {TESTS - 1})
  add_test(t${{n}} tests ${{n}})
endforeach()
""")
homes = FILES[:2] + [rng.choice(FILES) for _ in range(FUNCTIONS - 2)]
bodies = [[statement(n) for _ in range(4)] for n in range(FUNCTIONS)]
values = [1, 2, 3]
_, before = retest()
changed = skipped = 0
for step in range(int(sys.argv[2])):
    edit()
    edit()
    selected, after = retest()
    for n in range(TESTS):
        changed += before[n] != after[n]
        if before[n] != after[n] and n not in selected:
            print(f"seed {sys.argv[1]}: missed t{n} after edit {step}")
    skipped += TESTS - len(selected)
    before = after
print(f"{changed} outputs changed, and {skipped} tests were left out")
