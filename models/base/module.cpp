#include "models/base/module.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <stdexcept>

namespace synapsex {

void* load_symbol(const std::filesystem::path& built, const char* symbol) {
  void* module = dlopen(built.filename().c_str(), RTLD_LAZY);
  void* entry = module != nullptr ? dlsym(module, symbol) : nullptr;
  if (entry == nullptr)
    throw std::runtime_error(fmt::format("cannot load a module: {}", dlerror()));
  return entry;
}

}  // namespace synapsex
