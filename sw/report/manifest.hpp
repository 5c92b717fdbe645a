// A project: one JSON file with relative paths to a set's weights, metrics and figures.
#pragma once

#include <filesystem>
#include <string>

#include "sw/report/saved_set.hpp"

namespace synapsex::report {

/// If the set is not in or below the manifest's folder, it is copied there, so that the folder is
/// complete. Throws InputError rather than replace a file that is not a manifest, or another set.
void write_manifest(const std::filesystem::path& manifest, const SetLocation& location);

struct Project {
  SetLocation location;  ///< of its weight files
  ModelSet set;
};

/// Loads and checks every network.
Project read_manifest(const std::filesystem::path& manifest);

/// True if `location` holds this very set, whole and under its final names.
bool holds(const SetLocation& location, const ModelSet& set);

}  // namespace synapsex::report
