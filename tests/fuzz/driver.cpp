// libFuzzer's entry points, and the changes that suit several formats.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "tests/fuzz/fuzz.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace synapsex::fuzz {

namespace fs = std::filesystem;

void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "this does not hold: %s\n", claim);
  std::abort();
}

void require_no_refusal(const char* claim, const std::function<bool()>& holds) try {
  require(holds(), claim);
} catch (const InputError& error) {
  std::fprintf(stderr, "%s\n", error.what());
  require(false, claim);
}

fs::path checkout() { return SYNAPSEX_SOURCE_DIR; }

std::vector<std::string> read_samples(const fs::path& folder, std::string_view extension) {
  std::vector<std::string> samples;
  for (const fs::path& file : fs::recursive_directory_iterator(checkout() / folder)) {
    if (file.extension() == extension) samples.push_back(read_file(file));
  }
  require(!samples.empty(), "there are samples");
  std::ranges::sort(samples);
  return samples;
}

fs::path scratch_file(const fs::path& name, std::string_view bytes) {
  static const TemporaryFolder folder;
  fs::path file = folder.path() / name;
  fs::remove(file);  // ext4 flushes a file that is truncated and written again
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

std::int64_t edge_number(Random& random) {
  if (random.chance(0.6F)) return random.between(-1, 9);
  const std::uint64_t power = std::uint64_t{1}
                              << random.pick(std::array{4, 5, 7, 8, 12, 15, 16, 24, 31, 32, 63});
  const std::uint64_t near = power + random.between(-1, 1);
  return static_cast<std::int64_t>(random.chance(0.2F) ? -near : near);
}

void change_number(std::string& text, Random& random) {
  constexpr std::string_view kDigits = "0123456789";
  constexpr std::string_view kParts = "0123456789.-";
  constexpr std::array kReals{"0.5", "-0.0", "1e-45", "1e-30", "1e30", "3e38", "-3e38", "1e308"};
  const std::size_t digit = text.find_first_of(kDigits, random.below(text.size()));
  if (digit == std::string::npos) return;
  const std::size_t start = text.find_last_not_of(kParts, digit) + 1;
  text.replace(start, text.find_first_not_of(kParts, digit) - start,
               random.chance(0.2F) ? random.pick(kReals) : std::to_string(edge_number(random)));
}

void change_piece(std::string& text, std::string_view separators, Random& random) {
  const auto boundary = [&](std::size_t from) {
    return std::min(text.find_first_of(separators, from), text.size() - 1) + 1;
  };
  if (text.empty()) return;
  const std::size_t start = boundary(random.below(text.size()));
  const std::string piece = text.substr(start, boundary(start) - start);
  if (random.chance(0.6F)) text.erase(start, piece.size());
  if (random.chance(0.6F)) text.insert(boundary(random.below(text.size())), piece);
}

void change_bytes(std::string& bytes) {
  const std::size_t size = bytes.size();
  bytes.resize(size + 32);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(bytes.data()), size, bytes.size()));
}

}  // namespace synapsex::fuzz

using namespace synapsex;

/// --seeds=FOLDER writes the seeds there. libFuzzer ignores options with two dashes.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  constexpr std::string_view kOption = "--seeds=";
  for (int i = 1; i < *count; ++i) {
    const std::string_view argument = (*arguments)[i];
    if (!argument.starts_with(kOption)) continue;
    int number = 0;
    for (const std::string& seed : fuzz::seeds()) {
      fuzz::test(seed);  // a seed that is refused would lead nowhere
      write_file(fmt::format("{}/seed-{}", argument.substr(kOption.size()), number++), seed);
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  fuzz::test({data, size});
  return 0;
} catch (const InputError&) {
  return 0;
} catch (const std::filesystem::filesystem_error&) {
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  Random random(seed);
  if (size == 0 || random.chance(0.3F)) return LLVMFuzzerMutate(data, size, room);
  // Most of a corpus is inputs that are refused, and what follows a parser needs valid ones.
  static const std::vector<std::string> kSeeds = fuzz::seeds();
  std::string input = random.chance(0.2F) ? random.pick(kSeeds) : std::string(data, data + size);
  fuzz::mutate(input, random);
  return std::copy_n(input.begin(), std::min(input.size(), room), data) - data;
}
