"""The lit suite. lit defines `config`; lit.site.cfg.py fills in the paths."""

import os
import shutil
import sys

import lit.formats

config = globals()["config"]

config.name = "wrightc"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".test", ".wrt"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.wright_build, "test")

config.environment["PATH"] = os.pathsep.join([
    os.path.join(config.wright_build, "bin"),
    config.llvm_tools,
    config.filecheck_dir,
    config.environment["PATH"],
])
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"

# `%exit N COMMAND...` succeeds if COMMAND exits with exactly N.
helpers = os.path.join(config.test_source_root, "Inputs")
config.substitutions += [
    ("%exit", os.path.join(helpers, "expect-exit")),
    ("%python", sys.executable),
    ("%plugins", os.path.join(config.wright_build, "lib")),
    ("%examples", os.path.join(config.wright_source, "docs", "examples")),
    ("%root", config.wright_source),
    ("%cxx", config.cxx),
    ("%cmake", config.cmake),
    ("%cpack", config.cpack),
    ("%build", config.wright_build),
]

# What compiles and runs JUnit 5 tests; the default is Debian's.
jars = ["junit-jupiter-api", "junit-jupiter-engine", "junit-platform-console",
        "junit-platform-reporting", "opentest4j", "apiguardian-api", "picocli"]
junit = os.environ.get("WRIGHT_JUNIT") or ":".join(
    f"/usr/share/java/{jar}.jar" for jar in jars)
config.substitutions.append(("%junit", junit))
if "WRIGHT_JUNIT" in os.environ or all(map(os.path.exists, junit.split(":"))):
    config.available_features.add("junit")

corpus = os.environ.get("WRIGHT_CORPUS")
if corpus:
    config.available_features.add("corpus")
    config.substitutions.append(("%corpus", os.path.abspath(corpus)))
# `%capped COMMAND...` holds COMMAND to 20 s of CPU, 2 GB and the usual stack.
# Sanitizers map far more memory than that, so there only time is capped.
caps = "prlimit --cpu=20 --as=2000000000 --stack=8388608"
if config.sanitizers:
    config.available_features.add("sanitizers")
    caps = "prlimit --cpu=120"
    # An exit of its own keeps a finding from passing for a refused input.
    # LLVM's headers poison memory that its library, built plainly, then hands out.
    leaks = os.path.join(config.test_source_root, "leaks.supp")
    races = os.path.join(config.test_source_root, "races.supp")
    config.environment.update(
        ASAN_OPTIONS="exitcode=99:allow_user_poisoning=0",
        LSAN_OPTIONS=f"suppressions={leaks}:print_suppressions=0",
        TSAN_OPTIONS=f"exitcode=99:suppressions={races}",
        UBSAN_OPTIONS="exitcode=99:print_stacktrace=1",
    )
config.substitutions.append(("%capped", caps))
if shutil.which("mvn") and os.path.isdir(
        "/usr/share/maven-repo/org/apache/maven/plugins/maven-surefire-plugin/2.22.3"):
    config.available_features.add("surefire")
for feature, program in [("chromium", "chromium"), ("dpkg", "dpkg-shlibdeps")]:
    if shutil.which(program):
        config.available_features.add(feature)
# dpkg cannot name the libraries of a conda environment.
if os.path.isdir(os.path.join(config.llvm_tools, os.pardir, "conda-meta")):
    config.available_features.discard("dpkg")
