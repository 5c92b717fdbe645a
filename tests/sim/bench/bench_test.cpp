#include <cmath>
#include <map>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "sw/jobs/bench_report.hpp"
#include "tests/support/property.hpp"

using namespace synapsex;

namespace {

std::map<std::string, sim::Measurement> measure(const jobs::BenchRequest& request) {
  std::map<std::string, sim::Measurement> results;
  for (const sim::Measurement& result : jobs::bench({}, request, {}))
    results[result.whole.name] = result;
  return results;
}

std::string names_in(std::string_view text) {
  try {
    std::string names;
    for (const sim::Workload& workload : sim::parse_shapes(text, "f")) names += workload.name + " ";
    return names;
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace

TEST_CASE("the standard workloads meet their cycle targets on the RTL") {
  const auto results = measure({});
  for (const auto& entry : results) {
    const sim::Measurement& result = entry.second;
    CAPTURE(entry.first);
    CHECK(result.mismatch.empty());
    CHECK(result.whole.counters.macs == result.whole.demand.macs);
    CHECK(result.whole.roofline_share() < 1);
    CHECK(std::abs(1.0 * result.estimated_cycles / result.whole.counters.cycles - 1) < 0.05);
  }
  const auto cycles = [&](const char* name) { return results.at(name).whole.counters.cycles; };
  for (const char* name : {"ann1", "ann2", "gemm-256x256x256", "gemm-512x512x512"}) {
    CHECK(results.at(name).whole.roofline_share() >= 0.95);
  }
  CHECK(results.at("ann0").whole.roofline_share() >= 0.6);
  CHECK(cycles("kws") <= 27'000);
  CHECK(cycles("vww") <= 90'000);
  CHECK(cycles("resnet8") <= 85'000);
  CHECK(cycles("autoencoder") <= 20'000);
  for (const auto& [name, one_pass] : measure({.only = {"ann1", "ann2"}, .passes = 1})) {
    const std::uint64_t ten_passes = results.at(name).whole.counters.cycles;
    const std::uint64_t allowed = one_pass.whole.counters.cycles * 115 / 100;
    CHECK(ten_passes <= allowed);
  }
}

TEST_CASE("the roofline counts useful work only, and early layers once") {
  const sim::Demand gemm = sim::demand_of(sim::gemm_workload("3x100x20"), 10);
  CHECK(gemm.macs == 6000);
  CHECK(gemm.bytes == 2000 + 8 * 20 + 300 + 60);
  CHECK(gemm.roofline_cycles(isa::configuration()) == 158);
  CHECK(sim::demand_of(sim::standard_workloads()[1], 10).macs ==
        784 * 256 + 10 * (5 * 256 * 2560 + 25600));
}

TEST_CASE("a shapes file reads the same however it was typed or saved") {
  const std::string expected = "dense-4x5x6 conv-8x8x3x16x3x2 ";
  CHECK(names_in("dense 4 5 6\nconv 8 8 3 16 3 2\n") == expected);
  CHECK(names_in("\xEF\xBB\xBFMy layers "
                 "2027\r\nkind;a;b\r\n\"Dense\";4;5;6;;\r\n;;\r\nCONV\t8x8x3, 16, 3, 2 # stem") ==
        expected);
  CHECK(names_in("dense 4 5 6\ndense 4 5").starts_with("f:2: dense takes 3 sizes"));
  CHECK(names_in("dense\u00A04 5 6\nconv 8 8 3 16 3 2") == expected);
  CHECK(names_in("dense,4,5,6,,,\nconv,8,8,3,16.0,3.0,2.0") == expected);
  CHECK(names_in("dense 4 5 1.000").starts_with("f:1: '1.000' is not a size"));
  CHECK(names_in("dence 4 5 6").starts_with("f:1: 'dence' is not a layer"));
  CHECK(names_in("dense 4 5 6.5").starts_with("f:1: '6.5' is not a size"));
  CHECK(names_in("\n").starts_with("f: it lists no layer"));
}

TEST_CASE("a user's layers run even if they outgrow the scratchpad") {
  const TemporaryFolder folder;
  write_file(folder.path() / "shapes",
             "conv 200 200 16 8 3 2\ndepthwise 9 9 20 5 1\nattention 20 32 2");
  const auto results = measure({.shapes = folder.path() / "shapes"});
  CHECK(results.size() == 3);
  for (const auto& entry : results) CHECK(entry.second.mismatch.empty());
  CHECK(results.at("conv-200x200x16x8x3x2").whole.counters.macs == 100 * 100 * 8 * 9 * 16);
}

TEST_CASE("a sweep names the resource that limits each workload") {
  const auto rows = jobs::sweep({}, {.gemms = {"1x512x512", "256x256x256"}}, {});
  const auto row = [&](const char* workload, std::uint32_t array, std::uint32_t bus) {
    return *std::ranges::find_if(rows, [&](const jobs::SweepRow& r) {
      return r.workload == workload && r.point.configuration.array_size == array &&
             r.point.configuration.bus_bytes == bus;
    });
  };
  CHECK(row("gemm-1x512x512", 16, 16).limited_by == "bus");
  CHECK(row("gemm-1x512x512", 16, 32).speedup == doctest::Approx(2).epsilon(0.03));
  CHECK(row("gemm-1x512x512", 16, 32).estimated);
  CHECK(row("gemm-256x256x256", 16, 16).limited_by == "array");
  CHECK(row("gemm-256x256x256", 8, 8).speedup == doctest::Approx(0.25).epsilon(0.03));
  CHECK_FALSE(row("gemm-256x256x256", 8, 8).estimated);
}

TEST_CASE("a name stays text in a spreadsheet") {
  const std::string csv =
      jobs::to_csv({sim::Measurement{.whole = {.name = "=1+1,\"", .counters = {.cycles = 7}}}});
  CHECK(csv.find("\r\n\"'=1+1,\"\"\",\"all\",0,0,7,") != std::string::npos);
}
