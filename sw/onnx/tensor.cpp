#include "sw/onnx/tensor.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <sstream>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "models/nn/builder.hpp"
#include "sw/onnx/codec.hpp"
#include "sw/report/set_files.hpp"

namespace synapsex::onnx {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxRank = 64;  // as in NumPy

template <typename T>
std::vector<float> widen(std::string_view bytes) {
  std::vector<float> values(bytes.size() / sizeof(T));
  for (std::size_t i = 0; i < values.size(); ++i) {
    T element;
    std::memcpy(&element, bytes.data() + i * sizeof(T), sizeof(T));
    values[i] = static_cast<float>(element);
  }
  return values;
}

struct Encoding {
  ElementType type;
  std::string_view numpy;
  std::size_t bytes;
  std::vector<float> (*decode)(std::string_view);
};

constexpr std::array kEncodings{Encoding{ElementType::kFloat, "'<f4'", 4, widen<float>},
                                Encoding{ElementType::kDouble, "'<f8'", 8, widen<double>},
                                Encoding{ElementType::kUint8, "'|u1'", 1, widen<std::uint8_t>},
                                Encoding{ElementType::kBool, "'|b1'", 1, widen<std::uint8_t>},
                                Encoding{ElementType::kInt8, "'|i1'", 1, widen<std::int8_t>},
                                Encoding{ElementType::kInt32, "'<i4'", 4, widen<std::int32_t>},
                                Encoding{ElementType::kInt64, "'<i8'", 8, widen<std::int64_t>}};

std::string read_external(Tensor& tensor, const fs::path& folder, std::size_t bytes) {
  const fs::path file =
      report::path_inside(folder.empty() ? "." : folder, tensor.external["location"]);
  const std::string& text = tensor.external["offset"];
  std::uint64_t offset = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), offset).ptr;
  std::error_code missing;
  const std::uint64_t size = fs::file_size(file, missing);
  if (!missing && end == text.data() + text.size() && offset <= size && bytes <= size - offset) {
    std::string data(bytes, 0);
    if (std::ifstream(file, std::ios::binary).seekg(offset).read(data.data(), bytes)) return data;
  }
  throw InputError("its values are in {}, which is {}; copy that whole file beside the model",
                   file.string(), missing ? "missing" : "too short or unreadable");
}

/// After the magic string and the version come a length and a Python dictionary of that length.
Tensor parse_numpy(std::string_view file) {
  if (file.size() < 12 || !file.starts_with("\x93NUMPY")) throw InputError("it is not a .npy file");
  const std::size_t length_bytes = file[6] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, file.data() + 8, length_bytes);
  file.remove_prefix(8 + length_bytes);
  if (length > file.size()) throw InputError("it is truncated");
  const std::string_view header = file.substr(0, length);
  const auto has = [&](std::string_view text) { return header.find(text) != header.npos; };
  const auto* encoding = std::ranges::find_if(kEncodings, has, &Encoding::numpy);
  if (encoding == kEncodings.end() || has("[") || !has("(")) {
    throw InputError("its elements are of a type that we do not read; save it as float32");
  }
  Tensor tensor{.type = encoding->type, .bytes = std::string(file.substr(length))};
  std::istringstream sides{std::string(header.substr(header.find('(') + 1))};
  for (std::int64_t side = 0; sides >> side; sides.ignore()) tensor.dims.push_back(side);
  if (!has("True")) return unpack(std::move(tensor), {});

  // Fortran order is the row-major order of the reversed shape.
  tensor = unpack(std::move(tensor), {});
  Dims axes;
  for (std::size_t axis = tensor.dims.size(); axis-- > 0;) axes.push_back(axis);
  tensor.values = gather(tensor.values, transposition(gather(tensor.dims, axes), axes));
  return tensor;
}

bool has_extension(const fs::path& file, const char* extension) {
  return strcasecmp(file.extension().c_str(), extension) == 0;
}

Dims strides_of(const Dims& dims) {
  Dims strides(dims.size(), 1);
  for (std::size_t axis = dims.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * dims[axis];
  return strides;
}

/// The offset of each element of an array with these strides, in row-major order.
Indices walk(const Dims& dims, const Dims& strides) {
  Indices offsets(element_count(dims));
  if (offsets.empty()) return offsets;
  std::size_t filled = 1;
  for (std::size_t axis = dims.size(); axis-- > 0;) {
    const std::size_t block = filled;
    for (; filled < block * dims[axis]; ++filled) {
      offsets[filled] = offsets[filled - block] + strides[axis];
    }
  }
  return offsets;
}

}  // namespace

Tensor unpack(Tensor tensor, const fs::path& folder) {
  const auto* encoding = std::ranges::find(kEncodings, tensor.type, &Encoding::type);
  if (encoding == kEncodings.end()) {
    throw InputError("its elements are {}; convert it to float32 or int8", to_text(tensor.type));
  }
  const std::size_t count = element_count(tensor.dims);
  if (!tensor.external.empty()) {
    tensor.bytes = read_external(tensor, folder, count * encoding->bytes);
  }
  if (!tensor.bytes.empty()) tensor.values = encoding->decode(tensor.bytes);
  if (tensor.values.size() != count) {
    throw InputError("it is damaged: it has {} values, and its shape {} needs {}",
                     tensor.values.size(), to_text(tensor.dims), count);
  }
  if (!std::ranges::all_of(tensor.values, [](float value) { return std::isfinite(value); })) {
    throw InputError("it holds infinity or NaN");
  }
  return {tensor.type, std::move(tensor.dims), std::move(tensor.values)};
}

bool is_tensor_file(const fs::path& file) {
  return has_extension(file, ".npy") || has_extension(file, ".pb");
}

Tensor read_tensor(const fs::path& file) {
  const std::string bytes = read_file(file, kMaxFileBytes);
  try {
    if (has_extension(file, ".npy")) return parse_numpy(bytes);
    std::optional<Tensor> tensor = codec().parse_tensor(bytes);
    if (!tensor) throw InputError("it is truncated, or is not an ONNX tensor");
    return unpack(std::move(*tensor), file.parent_path());
  } catch (const InputError& error) {
    throw InputError("{}: {}", file.string(), error.what());
  }
}

void check_rank(std::size_t rank) {
  if (rank > kMaxRank)
    throw InputError("a tensor has {} axes, and the limit is {}", rank, kMaxRank);
}

int element_count(const Dims& dims) {
  check_rank(dims.size());
  double count = 1;
  for (const std::int64_t side : dims) {
    count *= std::max<double>(side, 1);
    if (side < 0 || count > nn::kMaxParameters) {
      throw InputError("the shape {} has a negative side or more than {} elements", to_text(dims),
                       nn::kMaxParameters);
    }
  }
  return std::ranges::count(dims, 0) > 0 ? 0 : static_cast<int>(count);
}

std::string to_text(const Dims& dims) {
  std::string text;
  for (const std::int64_t side : dims) text += (text.empty() ? "" : ", ") + std::to_string(side);
  return fmt::format("[{:.100}]", text);
}

std::string to_text(ElementType type) {
  constexpr std::array kNames{"undefined",  "float32", "uint8",  "int8",   "uint16",
                              "int16",      "int32",   "int64",  "string", "bool",
                              "float16",    "float64", "uint32", "uint64", "complex64",
                              "complex128", "bfloat16"};
  const auto code = static_cast<std::size_t>(type);
  return code < kNames.size() ? kNames[code] : fmt::format("of ONNX type {}", code);
}

Indices transposition(const Dims& dims, const Dims& permutation) {
  return walk(gather(dims, permutation), gather(strides_of(dims), permutation));
}

Indices broadcast(const Dims& from, const Dims& to) {
  Dims padded = from;
  if (padded.size() < to.size()) padded.insert(padded.begin(), to.size() - from.size(), 1);
  Dims strides = strides_of(padded);
  for (std::size_t axis = 0; axis < padded.size(); ++axis) {
    if (padded.size() > to.size() || (padded[axis] != 1 && padded[axis] != to[axis])) {
      throw InputError("the shape {} does not broadcast to {}", to_text(from), to_text(to));
    }
    if (padded[axis] == 1) strides[axis] = 0;
  }
  return walk(to, strides);
}

}  // namespace synapsex::onnx
