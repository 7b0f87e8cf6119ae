# What wrightc and its tests need, from conda-forge. utils/run and utils/check
# make this environment in build/env where Debian's packages are not to be had.
name: wrightc
channels:
  - conda-forge
  - nodefaults
dependencies:
  # To build. The ANTLR tool and its runtime must be of one version.
  - antlr=4.13.1
  - antlr-cpp-runtime=4.13.1
  - binutils
  - clangdev=19.1
  - cmake>=3.24
  - coin-or-clp
  - fmt
  - graphviz
  - gxx=14
  # For Clp. OpenBLAS would start threads and take memory in every run.
  - libblas=*=*netlib
  - liblapack=*=*netlib
  - libxml2-devel
  - libz3
  - libzip
  - llvmdev=19.1
  - ninja
  - pkg-config
  - simdjson
  - yaml
  - zlib
  - zstd
  # To test.
  - compiler-rt=19.1
  # ANTLR's runtime installs the headers of this version too, over any other.
  - gmock=1.11.0
  - gtest=1.11.0
  - lcov
  - lit
  - lld=19.1
  - openjdk=17
  - pytest
  - python
