// Networks to and from ONNX files. docs/onnx.md explains each setting.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/compile/format.hpp"
#include "sw/jobs/job.hpp"
#include "sw/onnx/importer.hpp"

namespace synapsex::jobs {

bool is_onnx_file(const std::filesystem::path& file);

struct OnnxImportRequest {
  std::filesystem::path file;
  std::string prefix;                              ///< empty: one that holds no other set
  std::vector<std::filesystem::path> calibration;  ///< pictures, tensors, or folders of either
  std::filesystem::path classes;  ///< a file with one name a line, or a folder of class folders
  onnx::ImportOptions options;
};

enum class RangeSource { kModel, kCalibration, kSynthetic };

struct OnnxImport {
  onnx::Imported network;
  std::string prefix;
  std::filesystem::path weights;
  RangeSource ranges = RangeSource::kModel;
  std::size_t calibration_inputs = 0;
  compile::Format result;  ///< of a network that is not a classifier
};

/// Saves the model as network 0 of a new set. A classifier becomes the folder's last finished set.
OnnxImport import_onnx(const Settings& settings, const OnnxImportRequest& request,
                       const Observer& observer);

struct OnnxExportRequest {
  std::filesystem::path file;
  std::string prefix;               ///< empty: the last finished set
  std::optional<std::uint32_t> id;  ///< or the network with the best validation F1
  bool force = false;               ///< replace a file that we did not write
};

struct OnnxExport {
  std::string prefix;
  std::uint32_t id = 0;
  std::vector<std::uint32_t> ids;  ///< of the whole set
  onnx::Port input;
  onnx::Port output;
};

OnnxExport export_onnx(const Settings& settings, const OnnxExportRequest& request);

/// Throws InputError, naming the picture, unless this input is grey or RGB.
void require_picture_input(nn::Shape input, const std::filesystem::path& picture);

/// One input for `model` from a .npy or .pb file. Throws InputError, naming the file.
std::vector<std::uint8_t> tensor_input(const onnx::Tensor& tensor,
                                       const std::filesystem::path& file, const nn::Model& model);

}  // namespace synapsex::jobs
