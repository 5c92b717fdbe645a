#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "models/base/memory.hpp"
#include "models/isa/memory_map.hpp"

namespace synapsex::tlm {

/// The bytes of the SoC's RAM, ROM and external memory. A page costs nothing until it is touched.
class Storage final : public Memory {
 public:
  static constexpr std::uint32_t kPageBytes = 4096;

  /// `ram` and `rom` are bytes that someone else keeps, such as the RTL; by default, new ones.
  explicit Storage(std::uint8_t* ram = nullptr, std::uint8_t* rom = nullptr);

  /// The memory that holds this address; of size 0 if there is none.
  static isa::Region region_of(std::uint32_t address);

  const std::uint8_t* readable(std::uint32_t address, std::uint32_t size) override {
    return find(address, size);
  }
  std::uint8_t* writable(std::uint32_t address, std::uint32_t size) override;
  bool install(std::uint32_t address, const SharedBytes& bytes) override;

  /// Zeroes everything but the ROM and, if asked, installed pages that have not been written.
  void clear(bool keep_installed);

 private:
  struct Unmap {
    void operator()(std::uint8_t* bytes) const;
  };
  struct Installation {
    std::uint32_t address;
    SharedBytes bytes;
  };
  /// A page of external memory is one of these, or holds installation number `state - kInstalled`.
  enum PageState : std::uint8_t { kZero, kWritten, kInstalled };

  std::uint8_t* find(std::uint32_t address, std::uint32_t size) {
    return isa::kExternal.contains(address, size) ? mapping_.get() + (address - isa::kExternal.base)
                                                  : find_on_chip(address, size);
  }
  std::uint8_t* find_on_chip(std::uint32_t address, std::uint32_t size);
  std::uint8_t installation_state(std::uint32_t address, const SharedBytes& bytes);
  void mark(std::uint32_t page, std::uint8_t state);

  std::unique_ptr<std::uint8_t, Unmap> mapping_;  ///< external memory, then RAM, then ROM
  std::uint8_t* ram_;
  std::uint8_t* rom_;
  std::vector<std::uint8_t> page_states_;
  std::vector<std::uint32_t> used_pages_;  ///< those that are not kZero
  std::vector<Installation> installations_;
};

}  // namespace synapsex::tlm
