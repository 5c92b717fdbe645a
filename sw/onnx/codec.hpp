// ONNX files as plain structures. Only the module behind Codec, which is optional and is opened on
// first use, needs the ONNX and protobuf libraries.
#pragma once

#include <optional>
#include <string_view>
#include <variant>

#include "sw/onnx/tensor.hpp"

namespace synapsex::onnx {

inline constexpr std::uintmax_t kMaxFileBytes = 1U << 30;

/// The first alternative stands for the kinds that we do not read, such as a subgraph.
using Attribute = std::variant<std::monostate, std::int64_t, float, std::string, Dims,
                               std::vector<float>, Tensor>;

struct Node {
  std::string operation;  ///< outside the standard domain, "domain.Name"
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::map<std::string, Attribute> attributes;
  std::string name;
};

inline constexpr std::int64_t kAnySize = -1;

/// An input or output of the graph.
struct Port {
  std::string name;
  Dims dims;  ///< a side may be kAnySize
  ElementType type = ElementType::kFloat;
};

struct Document {
  std::int64_t opset = 17;  ///< of the standard domain
  std::string producer;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Node> nodes;
  std::map<std::string, Tensor> initializers;
  std::map<std::string, std::string> metadata;
};

class Codec {
 public:
  virtual ~Codec() = default;
  /// Each gives nothing if the bytes are not such a message.
  [[nodiscard]] virtual std::optional<Document> parse_model(std::string_view bytes) const = 0;
  [[nodiscard]] virtual std::optional<Tensor> parse_tensor(std::string_view bytes) const = 0;
  [[nodiscard]] virtual std::string encode(const Document& document) const = 0;
};

/// Throws InputError in a build without ONNX.
const Codec& codec();

}  // namespace synapsex::onnx

extern "C" const synapsex::onnx::Codec* synapsex_onnx_codec();
