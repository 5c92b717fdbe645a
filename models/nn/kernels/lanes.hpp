// The vector type that every layer computes with.
//
// A tensor is stored as [group][position][channel] of Lanes, and a lane is one sample (or one Monte
// Carlo pass). So every layer is vectorised whatever its shape, and weights are only ever
// broadcast, which lets one copy of them serve the forward and backward products.
#pragma once

// GCC 12 warns about its own AVX-512 intrinsics.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#include <Eigen/Core>
#pragma GCC diagnostic pop
#include <cstddef>
#include <cstdlib>
#include <memory>

#include "models/base/arithmetic.hpp"

namespace synapsex::nn {

inline constexpr int kLanes = 16;

namespace packet = Eigen::internal;
using Packet = packet::packet_traits<float>::type;
inline constexpr int kPacketSize = packet::packet_traits<float>::size;
inline constexpr int kPackets = kLanes / kPacketSize;

/// Sixteen floats in Eigen's packets. Unlike Eigen::Array, it has a vectorised select.
struct alignas(64) Lanes {
  Packet packets[kPackets];

  Lanes() = default;
  Lanes(float value) {
    for (Packet& part : packets) part = packet::pset1<Packet>(value);
  }
  float* floats() { return reinterpret_cast<float*>(packets); }
  [[nodiscard]] const float* floats() const { return reinterpret_cast<const float*>(packets); }
  float& operator[](int lane) { return floats()[lane]; }
  float operator[](int lane) const { return floats()[lane]; }
};

// Each operation on Lanes is one Eigen packet expression of `part`.
#define SYNAPSEX_LANEWISE(signature, expression)                                   \
  EIGEN_ALWAYS_INLINE Lanes signature {                                            \
    Lanes result;                                                                  \
    for (int part = 0; part < kPackets; ++part) result.packets[part] = expression; \
    return result;                                                                 \
  }
SYNAPSEX_LANEWISE(operator+(Lanes a, Lanes b), packet::padd(a.packets[part], b.packets[part]))
SYNAPSEX_LANEWISE(operator-(Lanes a, Lanes b), packet::psub(a.packets[part], b.packets[part]))
SYNAPSEX_LANEWISE(operator*(Lanes a, Lanes b), packet::pmul(a.packets[part], b.packets[part]))
SYNAPSEX_LANEWISE(operator/(Lanes a, Lanes b), packet::pdiv(a.packets[part], b.packets[part]))
SYNAPSEX_LANEWISE(max(Lanes a, Lanes b), packet::pmax(a.packets[part], b.packets[part]))
SYNAPSEX_LANEWISE(min(Lanes a, Lanes b), packet::pmin(a.packets[part], b.packets[part]))
SYNAPSEX_LANEWISE(exp(Lanes a), packet::pexp(a.packets[part]))
SYNAPSEX_LANEWISE(rsqrt(Lanes a), packet::prsqrt(a.packets[part]))
SYNAPSEX_LANEWISE(multiply_add(Lanes a, Lanes b, Lanes c),
                  packet::pmadd(a.packets[part], b.packets[part], c.packets[part]))
SYNAPSEX_LANEWISE(if_less(Lanes a, Lanes b, Lanes then, Lanes otherwise),
                  packet::pselect(packet::pcmp_lt(a.packets[part], b.packets[part]),
                                  then.packets[part], otherwise.packets[part]))
#undef SYNAPSEX_LANEWISE

EIGEN_ALWAYS_INLINE Lanes& operator+=(Lanes& total, Lanes value) { return total = total + value; }

EIGEN_ALWAYS_INLINE float sum(Lanes value) {
  float total = 0;
  for (const Packet& part : value.packets) total += packet::predux(part);
  return total;
}

EIGEN_ALWAYS_INLINE void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // or GCC deletes the calls to a function that only prefetches
}

/// out[i][j] = in[j][i], for sixteen Lanes.
EIGEN_ALWAYS_INLINE void transpose(const Lanes* in, Lanes* out) {
  for (int row = 0; row < kPackets; ++row) {
    for (int column = 0; column < kPackets; ++column) {
      packet::PacketBlock<Packet> block;
      for (int i = 0; i < kPacketSize; ++i) {
        block.packet[i] = in[row * kPacketSize + i].packets[column];
      }
      packet::ptranspose(block);
      for (int i = 0; i < kPacketSize; ++i) {
        out[column * kPacketSize + i].packets[row] = block.packet[i];
      }
    }
  }
}

/// Storage for Lanes, with room for a tile to read past the end.
class Buffer {
 public:
  /// Grows to hold `count`, if need be. Growing sets everything to zero.
  Lanes* hold(std::size_t count);
  [[nodiscard]] Lanes* data() const { return data_.get(); }
  [[nodiscard]] float* floats() const { return reinterpret_cast<float*>(data_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  struct Free {
    void operator()(Lanes* data) const { std::free(data); }
  };
  std::unique_ptr<Lanes, Free> data_;
  std::size_t size_ = 0;
};

}  // namespace synapsex::nn
