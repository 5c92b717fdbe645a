#include "models/base/module.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <stdexcept>

namespace synapsex {

void* load_symbol(const char* file_name, const char* symbol) {
  void* module = dlopen(file_name, RTLD_LAZY);
  void* entry = module != nullptr ? dlsym(module, symbol) : nullptr;
  if (entry == nullptr)
    throw std::runtime_error(fmt::format("cannot load a module: {}", dlerror()));
  return entry;
}

}  // namespace synapsex
