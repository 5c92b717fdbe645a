// What passes between a front and the process that runs one job for it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace synapsex::service {

struct Message {
  enum Kind : std::uint64_t {
    // To the job: its name, its call, and then any number of commands.
    kName,
    kCall,
    kCommand,
    // From it. A result or an error is the last.
    kProgress,
    kNote,
    kUpdate,
    kResult,
    kError,
  } kind = kName;
  std::string bytes;
};

std::string frame(const Message& message);

/// Gathers messages from a stream that arrives in pieces of any size.
class Inbox {
 public:
  void add(std::string_view bytes) { pending_ += bytes; }
  std::optional<Message> take();

 private:
  std::string pending_;
};

}  // namespace synapsex::service
