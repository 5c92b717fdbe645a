// Workloads that users describe by their sizes.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <span>
#include <sstream>

#include "models/base/error.hpp"
#include "models/base/text.hpp"
#include "models/nn/builder.hpp"
#include "sim/bench/workloads.hpp"

namespace synapsex::sim {
namespace {

using Sizes = std::span<const int>;

constexpr int kLargestSize = 65535;
constexpr std::size_t kMostShapes = 1000;

struct Form {
  std::string_view kind;
  std::string_view usage;
  std::size_t count;
  nn::Graph (*build)(Sizes);
};

nn::Graph dense(Sizes s) {
  nn::GraphBuilder net({1, s[0], s[1]});
  net.dense(0, s[2]);
  return net.graph();
}

nn::Graph conv(Sizes s) {
  nn::GraphBuilder net({s[0], s[1], s[2]});
  net.conv(0, s[3], nn::Sliding::same(net.shape(0), s[4], s[4], s[5]));
  return net.graph();
}

nn::Graph depthwise(Sizes s) {
  nn::GraphBuilder net({s[0], s[1], s[2]});
  net.depthwise(0, nn::Sliding::same(net.shape(0), s[3], s[3], s[4]));
  return net.graph();
}

nn::Graph attention(Sizes s) {
  nn::GraphBuilder net({1, s[0], s[1]});
  net.dense(net.attention(net.dense(0, 3 * s[1]), s[2]), s[1]);
  return net.graph();
}

constexpr std::array kForms{Form{"dense", "ROWS INPUTS OUTPUTS", 3, dense},
                            Form{"conv", "HEIGHT WIDTH CHANNELS OUTPUTS KERNEL STRIDE", 6, conv},
                            Form{"depthwise", "HEIGHT WIDTH CHANNELS KERNEL STRIDE", 5, depthwise},
                            Form{"attention", "TOKENS WIDTH HEADS", 3, attention}};

/// In lower case. Commas, semicolons, quotes and an x between sizes all separate.
std::vector<std::string> words_of(std::string text) {
  text = lower_case(text);
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  for (std::size_t at = 0; (at = text.find(kNoBreakSpace, at)) != std::string::npos;)
    text.replace(at, 2, "  ");
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    const bool times =
        letter == 'x' && i > 0 && std::isalpha(static_cast<unsigned char>(text[i - 1])) == 0;
    text[i] = times || letter == ',' || letter == ';' || letter == '"' ? ' ' : letter;
  }
  std::vector<std::string> words;
  std::istringstream stream(text);
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

Workload build(const Form& form, std::string_view name, std::span<const std::string> words) {
  if (words.size() != form.count) {
    throw InputError("{} takes {} sizes, {}, and here has {}", name, form.count, form.usage,
                     words.size());
  }
  std::vector<int> sizes;
  for (const std::string& word : words) {
    int size = 0;
    // A data frame writes 4.0 in a column that has empty cells.
    const char* end = word.data() + word.size() - (word.ends_with(".0") ? 2 : 0);
    if (std::from_chars(word.data(), end, size).ptr != end || size < 1 || size > kLargestSize) {
      throw InputError("'{}' is not a size; write a whole number from 1 to {}", word, kLargestSize);
    }
    sizes.push_back(size);
  }
  return {fmt::format("{}-{}", name, fmt::join(sizes, "x")), form.build(sizes),
          compile::Head::kTensor};
}

Workload parse_line(std::span<const std::string> words) {
  const auto* form = std::ranges::find(kForms, words.front(), &Form::kind);
  if (form == kForms.end()) {
    throw InputError(
        "'{}' is not a layer; start the line with dense, conv, depthwise or attention, "
        "or with # if it is a comment",
        words.front());
  }
  return build(*form, form->kind, words.subspan(1));
}

}  // namespace

Workload gemm_workload(std::string_view shape) {
  return build(kForms.front(), "gemm", words_of(std::string(shape)));
}

std::vector<Workload> parse_shapes(std::string_view text, std::string_view file_name) {
  if (text.find('\0') != std::string_view::npos) {
    throw InputError("{}: it is not UTF-8 text; save it as that", file_name);
  }
  std::vector<Workload> workloads;
  int line = 0;
  for (const std::string& row : split_lines(text)) {
    ++line;
    const std::vector<std::string> words = words_of(row.substr(0, row.find('#')));
    const auto is_size = [](const std::string& word) {
      return std::isdigit(static_cast<unsigned char>(word[0])) != 0;
    };
    const auto is_kind = [](const std::string& word) {
      return std::ranges::count(kForms, word, &Form::kind) != 0;
    };
    // A title or a row of column names may stand above the first layer.
    if (words.empty() ||
        (workloads.empty() && !is_kind(words.front()) && std::ranges::count_if(words, is_size) < 3))
      continue;
    try {
      if (workloads.size() == kMostShapes) throw InputError("the limit is {} layers", kMostShapes);
      workloads.push_back(parse_line(words));
    } catch (const InputError& error) {
      throw InputError("{}:{}: {}", file_name, line, error.what());
    }
  }
  if (workloads.empty())
    throw InputError("{}: it lists no layer; write a line such as 'dense 64 256 256'", file_name);
  return workloads;
}

}  // namespace synapsex::sim
