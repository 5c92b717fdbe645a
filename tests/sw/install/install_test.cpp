// `cmake --install`, and what people then do with the result.
#include <doctest/doctest.h>

#include "tests/support/shell.hpp"

using namespace synapsex::testing;

namespace {

/// Installed in one folder and then moved, to one with a space in its name.
struct Installed : Shell {
  Installed() {
    output("cmake --install '" SYNAPSEX_BINARY_DIR "' --prefix first && mv first 'my prefix'");
  }

  std::string use(const std::string& command) const {
    return output(R"(PREFIX="$PWD/my prefix"; SHARE=$PREFIX/share/synapsex; PATH=$PREFIX/bin:$PATH)"
                  "\nset -e\n" +
                  command);
  }
};

const Installed& installed() {
  static const Installed once;
  return once;
}

}  // namespace

TEST_CASE("the installed program uses its own modules, programs and views") {
  const Installed& shell = installed();
  const std::string loaded =
      shell.use("LD_DEBUG=files synapsex dataset letters letters --per-class 5 2>&1");
  CHECK_CONTAINS(loaded, "my prefix/bin/../lib/synapsex/libsynapsex_opencv.so");
  CHECK(!contains(loaded, SYNAPSEX_BINARY_DIR "/lib"));

  shell.use(R"(sed -i 's/CPU clock/installed/' "$SHARE/waves/pipeline.view"
               synapsex waves "$SHARE/asm/pipeline.asm" --no-open --out view)");
  CHECK_CONTAINS(shell.use("cat view/*.gtkw"), "installed");

  shell.use(R"(echo nonsense > "$SHARE/asm/training.asm")");
  CHECK_CONTAINS(shell.use("! synapsex train letters 2>&1"),
                 "my prefix/share/synapsex/asm/training");

  CHECK(shell
            .use(R"(echo 'int puts(const char*); int main() { puts("hi"); }' > hi.c
                     synapsex-cc hi.c -o hi.elf && synapsex run hi.elf)")
            .starts_with("hi\n"));
}

TEST_CASE("the installed RTL stands alone, from its file list and from FuseSoC's core") {
  const Installed& shell = installed();
  const std::string lint = R"(cp -r "$SHARE/rtl" . && cd rtl
      verilator --lint-only --unroll-count 4 --top-module soc -GArraySize=8 )";
  shell.use(lint + "-F files.f");
  shell.use(lint + "$(sed -n 's/^ *- //p' synapsex.core)");
  CHECK(shell.use("sed -n 's/^ *- //p' rtl/synapsex.core | sort") ==
        shell.use("find rtl -name '*.sv' -printf '%P\\n' | sort"));
}

TEST_CASE("another CMake project finds the libraries") {
  const Installed& shell = installed();
  shell.use(R"(cmake -S "$SHARE/examples" -B outside -G Ninja -DCMAKE_PREFIX_PATH="$PREFIX" )"
            "-DCMAKE_CXX_COMPILER='" SYNAPSEX_COMPILER
            "' -DCMAKE_EXE_LINKER_FLAGS='" SYNAPSEX_LINK_OPTIONS "' && cmake --build outside");
  CHECK_CONTAINS(shell.use("outside/tlm_example"), "= [19 -10; 43 -14]");
  CHECK_CONTAINS(shell.use("outside/pole_balancing"), "fitness 1.000");

  shell.write("answer.asm", "ADDI $t9, $zero, 42\n");
  CHECK(shell.use("outside/engine_example answer.asm") ==
        "rtl: $t9 = 42\ntlm: $t9 = 42\nlockstep: $t9 = 42\n");

  shell.use(R"(mkdir -p tones/{dark,light}
               echo 'P2 1 1 255 10' > tones/dark/a.pgm; echo 'P2 1 1 255 30' > tones/dark/b.pgm
               echo 'P2 1 1 255 200' > tones/light/a.pgm)");
  CHECK(shell.use("outside/data_example tones") == "dark: 20\nlight: 200\n");
}
