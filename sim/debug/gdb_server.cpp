#include "sim/debug/gdb_server.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "sim/debug/tcp_connection.hpp"

namespace synapsex::sim {
namespace {

// GDB's own numbering, which is not the host's.
enum Signal {
  kInterrupt = 2,
  kIllegal = 4,
  kTrap = 5,
  kAbort = 6,
  kArithmetic = 8,
  kBus = 10,
  kSegment = 11
};

/// After the 32 general ones: status, lo, hi, bad address, cause and pc.
constexpr std::uint32_t kRegisterCount = 38;
constexpr std::size_t kMaxPoints = 4096;
constexpr std::string_view kError = "E01";

std::uint32_t& register_at(isa::Registers& registers, std::uint32_t number) {
  if (number < 32) return registers.gpr[number];
  const std::array special{&registers.status,      &registers.lo,    &registers.hi,
                           &registers.bad_address, &registers.cause, &registers.pc};
  return *special.at(number - 32);
}

std::string to_hex(const void* bytes, std::size_t count) {
  std::string text;
  for (const std::uint8_t byte : std::span(static_cast<const std::uint8_t*>(bytes), count)) {
    text += fmt::format("{:02x}", byte);
  }
  return text;
}

/// Thrown for a packet that does not parse, or that names what is not there.
struct Refused {};

/// Reads a packet's hexadecimal fields in turn.
struct Fields {
  std::string_view rest;

  /// An address may come sign-extended to 64 bits.
  std::uint32_t number() {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), value, 16);
    if (error != std::errc{}) throw Refused{};
    rest.remove_prefix(std::min<std::size_t>(end - rest.begin() + 1, rest.size()));
    return static_cast<std::uint32_t>(value);
  }
  void bytes(void* into, std::size_t count) {
    if (rest.size() < 2 * count) throw Refused{};
    for (std::uint8_t& byte : std::span(static_cast<std::uint8_t*>(into), count)) {
      if (std::from_chars(rest.data(), rest.data() + 2, byte, 16).ptr != rest.data() + 2) {
        throw Refused{};
      }
      rest.remove_prefix(2);
    }
  }
};

Signal signal_of(const Stop& stop, const isa::Registers& registers) {
  if (stop.reason != StopReason::kFault) return kAbort;
  switch (isa::exception_of(registers.cause)) {
    case isa::Exception::kLoadAddress:
    case isa::Exception::kStoreAddress:
      return kBus;
    case isa::Exception::kFetchBus:
    case isa::Exception::kDataBus:
      return kSegment;
    case isa::Exception::kReserved:
      return kIllegal;
    case isa::Exception::kOverflow:
      return kArithmetic;
    default:
      return kAbort;
  }
}

class Server {
 public:
  Server(Engine& engine, const GdbOptions& options, Connection& connection)
      : engine_(engine), options_(options), connection_(connection) {}

  Stop serve() {
    const Debugging to_entry{.breakpoints = {options_.entry}};
    Stop first = engine_.run({0, options_.run.interrupt, options_.run.observer, &to_entry});
    if (first.reason != StopReason::kBreakpoint) return first;
    if (!connection_.accept()) return last_;
    while (!finished_) {
      const std::optional packet = connection_.receive();
      if (!packet || *packet == "k") break;
      try {
        connection_.send(packet->empty() ? "" : answer(*packet));
      } catch (const Refused&) {
        connection_.send(kError);
      }
    }
    return last_;
  }

 private:
  std::string answer(std::string_view packet) {
    Fields fields{packet.substr(1)};
    switch (packet[0]) {
      case '?':
        return fmt::format("S{:02x}", kTrap);
      case 'g':
        return read_registers(0, kRegisterCount);
      case 'G':
        return write_registers(0, kRegisterCount, fields);
      case 'p':
        return read_registers(fields.number(), 1);
      case 'P': {
        const std::uint32_t number = fields.number();
        return write_registers(number, 1, fields);
      }
      case 'm':
        return read_memory(fields);
      case 'M':
        return write_memory(fields);
      case 'Z':
      case 'z':
        return change_point(packet[0] == 'Z', fields);
      case 'c':
      case 'C':
        return resume(false);
      case 's':
      case 'S':
        return resume(true);
      case 'D':
        if (!crash_) last_ = {StopReason::kPaused};
        finished_ = true;
        return "OK";
      case 'H':
        return "OK";
      default:
        return query(packet);
    }
  }

  std::string query(std::string_view packet) {
    constexpr std::string_view kExecutable = "qXfer:exec-file:read:";
    if (packet.starts_with("qSupported")) {
      return fmt::format("PacketSize={:x};QStartNoAckMode+;qXfer:exec-file:read+", kMaxPacketBytes);
    }
    if (packet == "QStartNoAckMode") {
      connection_.stop_acknowledging();
      return "OK";
    }
    if (packet.starts_with(kExecutable)) {
      Fields fields{packet.substr(packet.rfind(':') + 1)};
      const std::string& path = options_.executable;
      const std::size_t offset = std::min<std::size_t>(fields.number(), path.size());
      const std::string part = path.substr(offset, fields.number());
      return (offset + part.size() == path.size() ? "l" : "m") + part;
    }
    // The program was started for GDB, so quitting kills it.
    return packet.starts_with("qAttached") ? "0" : "";
  }

  isa::Registers registers() { return crash_ ? crash_->registers : engine_.registers(); }

  std::string read_registers(std::uint32_t first, std::uint32_t count) {
    if (first >= kRegisterCount) return "00000000";  // GDB assumes a floating-point unit
    isa::Registers all = registers();
    std::string text;
    for (std::uint32_t i = 0; i < count; ++i) text += to_hex(&register_at(all, first + i), 4);
    return text;
  }

  std::string write_registers(std::uint32_t first, std::uint32_t count, Fields& fields) {
    if (crash_) throw Refused{};
    if (first >= kRegisterCount) return "OK";  // GDB writes Linux's restart register with the pc
    isa::Registers all = engine_.registers();
    for (std::uint32_t i = 0; i < count; ++i) fields.bytes(&register_at(all, first + i), 4);
    all.gpr[0] = 0;
    engine_.set_registers(all);
    return "OK";
  }

  std::string read_memory(Fields& fields) {
    const std::uint32_t address = fields.number();
    // An answer may be short, as it is at the end of a memory.
    for (std::size_t count = std::min<std::size_t>(fields.number(), kMaxPacketBytes / 2); count > 0;
         count /= 2) {
      if (const auto* bytes = engine_.memory().readable(address, count))
        return to_hex(bytes, count);
    }
    throw Refused{};
  }

  std::string write_memory(Fields& fields) {
    const std::uint32_t address = fields.number();
    std::vector<std::uint8_t> bytes(std::min<std::size_t>(fields.number(), fields.rest.size()));
    fields.bytes(bytes.data(), bytes.size());
    if (isa::kBootRom.contains(address) ||
        engine_.memory().readable(address, bytes.size()) == nullptr) {
      throw Refused{};
    }
    engine_.write(address, bytes);
    // Setting the pc makes the CPU fetch again what it may have fetched already.
    if (!crash_) engine_.set_registers(engine_.registers());
    return "OK";
  }

  std::string change_point(bool insert, Fields& fields) {
    enum Type { kSoftware, kHardware, kWrite, kRead, kAccess };
    const std::uint32_t type = fields.number();
    const std::uint32_t address = fields.number();
    if (type > kAccess) return "";
    if (type <= kHardware) return change(points_.breakpoints, address, insert, std::equal_to{});
    const Watchpoint point{{address, fields.number()}, type != kWrite, type != kRead};
    return change(points_.watchpoints, point, insert, [](const Watchpoint& a, const Watchpoint& b) {
      return a.bytes.base == b.bytes.base && a.bytes.size == b.bytes.size &&
             a.on_read == b.on_read && a.on_write == b.on_write;
    });
  }

  static std::string change(auto& points, const auto& point, bool insert, const auto& same) {
    const auto found =
        std::ranges::find_if(points, [&](const auto& each) { return same(each, point); });
    if (insert && points.size() == kMaxPoints) throw Refused{};
    if (insert) points.push_back(point);
    if (!insert && found != points.end()) points.erase(found);
    return "OK";
  }

  Stop run(bool step) {
    Stop stop{StopReason::kInterrupted};
    points_.step = step;
    connection_.watch_during([&](const std::atomic<bool>& interrupt) {
      // One step takes in a whole system call.
      do {
        stop = engine_.run({options_.run.max_cycles, &interrupt, options_.run.observer, &points_});
      } while (stop.reason == StopReason::kStep && isa::kBootRom.contains(engine_.registers().pc));
    });
    return stop;
  }

  void print(const std::string& line) {
    const std::string text = line.substr(0, kMaxPacketBytes / 4) + '\n';
    connection_.send("O" + to_hex(text.data(), text.size()));
  }

  std::string resume(bool step) {
    if (crash_) {
      finished_ = true;
      return fmt::format("X{:02x}", signal_of(last_, crash_->registers));
    }
    const Stop stop = run(step);
    switch (stop.reason) {
      case StopReason::kExit:
        last_ = stop;
        finished_ = true;
        return fmt::format("W{:02x}", stop.value & 0xFF);
      case StopReason::kFault:
      case StopReason::kMismatch:
        last_ = stop;
        crash_ = options_.explain(stop);
        print(crash_->message);
        return fmt::format("S{:02x}", signal_of(stop, crash_->registers));
      case StopReason::kWatchpoint:
        return report_watchpoint(stop.value);
      case StopReason::kCycleLimit:
        print(fmt::format("Halted after {} cycles, the limit of --max-cycles.",
                          options_.run.max_cycles));
        [[fallthrough]];
      case StopReason::kInterrupted:
        return fmt::format("S{:02x}", kInterrupt);
      default:
        return fmt::format("S{:02x}", kTrap);
    }
  }

  [[nodiscard]] std::string report_watchpoint(std::uint32_t address) const {
    std::string_view kind = "watch";
    for (const Watchpoint& point : points_.watchpoints) {
      if (point.bytes.contains(address) && point.on_read)
        kind = point.on_write ? "awatch" : "rwatch";
    }
    return fmt::format("T{:02x}{}:{:x};", kTrap, kind, address);
  }

  Engine& engine_;
  const GdbOptions& options_;
  Connection& connection_;
  Debugging points_;
  Stop last_{StopReason::kInterrupted};
  std::optional<Crash> crash_;
  bool finished_ = false;
};

}  // namespace

Stop serve_gdb(Engine& engine, const GdbOptions& options) {
  TcpConnection connection(options.port, options.run.interrupt, options.listening);
  return serve_gdb(engine, options, connection);
}

Stop serve_gdb(Engine& engine, const GdbOptions& options, Connection& connection) {
  return Server(engine, options, connection).serve();
}

}  // namespace synapsex::sim
