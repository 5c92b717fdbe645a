#include "models/tlm/storage.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <new>

namespace synapsex::tlm {
namespace {

constexpr std::size_t kMappedBytes = isa::kExternal.size + isa::kRamBytes + isa::kBootRom.size;
constexpr std::size_t kMaxInstallations = 250;

std::uint8_t* map_zeroes() {
  void* bytes = mmap(nullptr, kMappedBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (bytes == MAP_FAILED) throw std::bad_alloc();
  return static_cast<std::uint8_t*>(bytes);
}

/// Hands whole pages back to the kernel, which knows the few that were touched.
void zero_lazily(std::uint8_t* bytes, std::size_t size) {
  const std::size_t page = getpagesize();
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(bytes) % page;
  const std::size_t body = (size - head) / page * page;
  madvise(bytes + head, body, MADV_NOHUGEPAGE);
  if (madvise(bytes + head, body, MADV_DONTNEED) != 0) std::memset(bytes + head, 0, body);
  std::memset(bytes, 0, head);
  std::memset(bytes + head + body, 0, size - head - body);
}

}  // namespace

void Storage::Unmap::operator()(std::uint8_t* bytes) const { munmap(bytes, kMappedBytes); }

Storage::Storage(std::uint8_t* ram, std::uint8_t* rom)
    : mapping_(map_zeroes()),
      ram_(ram != nullptr ? ram : mapping_.get() + isa::kExternal.size),
      rom_(rom != nullptr ? rom : mapping_.get() + isa::kExternal.size + isa::kRamBytes),
      page_states_(isa::kExternal.size / kPageBytes, kZero) {
  std::memset(rom_, 0, isa::kBootRom.size);
}

isa::Region Storage::region_of(std::uint32_t address) {
  for (const isa::Region& region : isa::kRamRegions) {
    if (region.contains(address)) return region;
  }
  for (const isa::Region& region : {isa::kExternal, isa::kBootRom}) {
    if (region.contains(address)) return region;
  }
  return {address, 0};
}

std::uint8_t* Storage::find_on_chip(std::uint32_t address, std::uint32_t size) {
  std::uint8_t* window = ram_;
  for (const isa::Region& region : isa::kRamRegions) {
    if (region.contains(address, size)) return window + (address - region.base);
    window += region.size;
  }
  return isa::kBootRom.contains(address, size) ? rom_ + (address - isa::kBootRom.base) : nullptr;
}

std::uint8_t* Storage::writable(std::uint32_t address, std::uint32_t size) {
  if (isa::kExternal.contains(address, size)) {
    const std::uint32_t offset = address - isa::kExternal.base;
    for (std::uint32_t page = offset / kPageBytes; page * kPageBytes < offset + size; ++page) {
      mark(page, kWritten);
    }
  }
  return find(address, size);
}

bool Storage::install(std::uint32_t address, const SharedBytes& bytes) {
  if (!isa::kExternal.contains(address, bytes->size())) return Memory::install(address, bytes);
  const std::uint8_t state = installation_state(address, bytes);
  const std::uint32_t first = address - isa::kExternal.base;
  const std::uint32_t end = first + bytes->size();
  for (std::uint32_t offset = first; offset < end;) {
    const std::uint32_t page = offset / kPageBytes;
    const std::uint32_t size = std::min((page + 1) * kPageBytes, end) - offset;
    if (state == kWritten || page_states_[page] != state) {
      std::memcpy(mapping_.get() + offset, bytes->data() + (offset - first), size);
      mark(page, size == kPageBytes ? state : std::uint8_t{kWritten});
    }
    offset += size;
  }
  return true;
}

std::uint8_t Storage::installation_state(std::uint32_t address, const SharedBytes& bytes) {
  const std::size_t index =
      std::ranges::find_if(installations_,
                           [&](const Installation& known) {
                             return known.address == address && known.bytes == bytes;
                           }) -
      installations_.begin();
  if (index == kMaxInstallations) return kWritten;
  if (index == installations_.size()) installations_.push_back({address, bytes});
  return kInstalled + index;
}

void Storage::mark(std::uint32_t page, std::uint8_t state) {
  if (page_states_[page] == kZero) used_pages_.push_back(page);
  page_states_[page] = state;
}

void Storage::clear(bool keep_installed) {
  zero_lazily(ram_, isa::kRamBytes);
  // Bytes that nobody else holds can never be installed again.
  const auto abandoned = [](const Installation& known) { return known.bytes.use_count() == 1; };
  if (std::ranges::any_of(installations_, abandoned)) keep_installed = false;
  if (!keep_installed) installations_.clear();
  std::erase_if(used_pages_, [&](std::uint32_t page) {
    if (keep_installed && page_states_[page] >= kInstalled) return false;
    std::memset(mapping_.get() + std::size_t{page} * kPageBytes, 0, kPageBytes);
    page_states_[page] = kZero;
    return true;
  });
}

}  // namespace synapsex::tlm
