// Tensors as ONNX and NumPy store them, and the index arithmetic of row-major arrays.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace synapsex::onnx {

/// ONNX's own codes. A file may hold others.
enum class ElementType {
  kFloat = 1,
  kUint8 = 2,
  kInt8 = 3,
  kInt32 = 6,
  kInt64 = 7,
  kBool = 9,
  kDouble = 11,
};

using Dims = std::vector<std::int64_t>;
using Indices = std::vector<int>;

struct Tensor {
  ElementType type = ElementType::kFloat;
  Dims dims;
  std::vector<float> values;
  // Until `unpack`, the values may be in one of these instead.
  std::string bytes;
  std::map<std::string, std::string> external;  ///< "location", "offset" and "length"
};

/// Fills `values`, one finite number for each element. External data must be inside `folder`.
Tensor unpack(Tensor tensor, const std::filesystem::path& folder);

/// Whether the name ends in .npy or .pb.
bool is_tensor_file(const std::filesystem::path& file);
/// A NumPy array or an ONNX TensorProto, unpacked. Throws InputError, naming the file.
Tensor read_tensor(const std::filesystem::path& file);

/// Throws InputError for more axes than any real tensor has.
void check_rank(std::size_t rank);
/// Throws InputError if a side is negative or the product is past any network's size.
int element_count(const Dims& dims);
std::string to_text(const Dims& dims);
std::string to_text(ElementType type);

/// For each element of the transposed array, its index in the original.
Indices transposition(const Dims& dims, const Dims& permutation);
/// For each element of `to`, the element of `from` that NumPy's broadcasting gives it.
Indices broadcast(const Dims& from, const Dims& to);

/// Nothing gives nothing.
template <typename T>
std::vector<T> gather(const std::vector<T>& from, const auto& indices) {
  std::vector<T> picked(from.empty() ? 0 : indices.size());
  for (std::size_t i = 0; i < picked.size(); ++i) picked[i] = from[indices[i]];
  return picked;
}

}  // namespace synapsex::onnx
