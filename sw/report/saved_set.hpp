// Sets of trained networks in a model folder, each with its metrics and figures.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "models/nn/model.hpp"
#include "sw/report/json.hpp"
#include "sw/report/set_files.hpp"

namespace synapsex::report {

inline constexpr std::string_view kDefaultPrefix = "weights";
inline constexpr std::string_view kInterruptedPrefix = "interrupted";

using ModelSet = std::map<std::uint32_t, std::shared_ptr<const nn::Model>>;
using WeightFiles = std::map<std::uint32_t, std::filesystem::path>;

/// Replaces the set in one step, and keeps the one before it as a backup.
void save_set(const SetLocation& location, const ModelSet& set);

enum class Reading { kWhole, kHeadersOnly };

/// Throws InputError, naming the file, if one is missing, damaged or from another set.
ModelSet load_set(const SetLocation& location, Reading reading = Reading::kWhole);
/// The same for files with any names. `location` is for naming a missing one.
ModelSet load_files(const WeightFiles& files, const SetLocation& location, Reading reading);

/// The InputError for a weight file that is not there, with the likeliest remedy.
[[noreturn]] void throw_missing(const SetLocation& location, std::uint32_t id);

/// The same for every copy of one saved set, and different for any other.
std::string set_identity(const nn::Model& member);

/// The prefix of the last set that finished training in this folder.
std::string latest_prefix(const std::filesystem::path& model_folder);
void mark_latest(const std::filesystem::path& model_folder, const std::string& prefix);

/// A network's structure, hyper-parameters and validation scores.
Json describe_network(std::uint32_t id, const nn::Model& model);

/// The members that open every JSON file that we store.
Json stored_json(std::string_view format);
/// Throws InputError unless the file is of this format, in a version that we can read.
Json read_stored_json(const std::filesystem::path& file, std::string_view format);

}  // namespace synapsex::report
