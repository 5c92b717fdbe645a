// What each fuzzer defines, and what the driver gives it. docs/robustness.md has the recipe.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "models/base/random.hpp"

namespace synapsex::fuzz {

/// Valid inputs to start from.
std::vector<std::string> seeds();
/// Returns, or throws an error that the commands report as bad input. Anything else is a finding.
void test(std::string_view input);
/// A change that keeps the format, so that it gets past the first checks.
void mutate(std::string& input, Random& random);

/// A finding unless `holds`.
void require(bool holds, const char* claim);
/// The same for a claim about what we wrote ourselves, where a refusal is a finding too.
void require_no_refusal(const char* claim, const std::function<bool()>& holds);

/// The contents of the checkout's files with this extension, in or below `folder`.
std::vector<std::string> read_samples(const std::filesystem::path& folder,
                                      std::string_view extension);
std::filesystem::path checkout();
/// Writes a file in a folder that belongs to this process.
std::filesystem::path scratch_file(const std::filesystem::path& name, std::string_view bytes);

/// A small number, or one at the edge of some integer type.
std::int64_t edge_number(Random& random);
/// Replaces one of the decimal numbers in the text.
void change_number(std::string& text, Random& random);
/// Repeats or drops one of the pieces that end with any of the `separators`.
void change_piece(std::string& text, std::string_view separators, Random& random);
/// One of libFuzzer's own changes.
void change_bytes(std::string& bytes);

}  // namespace synapsex::fuzz
