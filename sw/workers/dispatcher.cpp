// Hands each request to the first free worker, and puts the results back in order.
#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "models/base/error.hpp"
#include "sw/workers/children.hpp"
#include "sw/workers/fingerprint.hpp"
#include "sw/workers/journal.hpp"
#include "sw/workers/ranks.hpp"
#include "sw/workers/workers.hpp"

namespace synapsex::workers {
namespace {

constexpr int kPollMilliseconds = 50;
/// Bounds the results that wait for a slow request before them.
constexpr std::size_t kMaxAheadOfEachWorker = 1024;

std::uint32_t new_worker_number() {
  static std::atomic<std::uint32_t> last;
  return ++last;
}

class Dispatcher {
 public:
  Dispatcher(const Pool& pool, std::string_view name, std::size_t task, std::string setup)
      : pool_(pool), name_(name), slots_(capacity(pool)) {
    Start start{task, std::move(setup)};
    if (rank_count() > 1) start.build = build_fingerprint();
    start_ = pack(start);
    for (std::size_t i = 0; i < slots_.size(); ++i) slots_[i].address.rank = i % rank_count();
  }
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;
  ~Dispatcher() {
    for (Slot& slot : slots_) stop(slot);
  }

  void run(const detail::Batch& batch) {
    abandon();  // what an exception left
    while (pool_.interrupt == nullptr || !*pool_.interrupt) {
      hand_out(batch);
      if (pending_.empty()) break;
      if (!pending_.front().reply) {
        collect();
      } else if (!deliver(batch)) {
        break;
      }
    }
    abandon();
  }

 private:
  struct Slot {
    Address address;                     ///< worker 0 until one starts
    std::optional<std::size_t> request;  ///< the one it is busy with
  };
  struct Pending {
    std::optional<std::string> unrecorded;  ///< the request, if the journal will want it
    std::optional<Message> reply;
  };

  void post(const Message& order) {
    if (order.address.rank == 0) {
      children_.obey(order);
    } else {
      send_message(detail::relay_socket(), order);
    }
  }

  void stop(Slot& slot) {
    if (slot.address.worker != 0) post({Message::kStop, slot.address});
    slot = {{slot.address.rank}};
  }

  void abandon() {
    for (Slot& slot : slots_) {
      if (slot.request) stop(slot);
    }
    pending_.clear();
    delivered_ = 0;
    exhausted_ = false;
  }

  void hand_out(const detail::Batch& batch) {
    // This rank's go last: once a worker here has begun, the relay must compete with it for a core.
    std::vector<Message> own_requests;
    for (Slot& slot : slots_) {
      if (exhausted_ || pending_.size() >= kMaxAheadOfEachWorker * slots_.size()) break;
      if (slot.request) continue;
      const std::size_t index = delivered_ + pending_.size();
      std::optional<std::string> request = batch.next(index);
      exhausted_ = !request || index + 1 == batch.size;
      if (!request) break;
      Pending& pending = pending_.emplace_back();
      if (pool_.journal != nullptr) {
        if (std::optional<std::string> result = pool_.journal->recall(*request)) {
          pending.reply = {.bytes = std::move(*result)};
          break;
        }
        pending.unrecorded = request;
      }
      if (slot.address.worker == 0) {
        slot.address.worker = new_worker_number();
        post({Message::kStart, slot.address, start_});
      }
      slot.request = index;
      Message order{Message::kRequest, slot.address, std::move(*request)};
      if (slot.address.rank == 0) {
        own_requests.push_back(std::move(order));
      } else {
        post(order);
      }
    }
    for (const Message& order : own_requests) post(order);
  }

  void collect() {
    children_.await_others(!exhausted_ || !children_.any_busy());
    for (Message& reply : children_.receive(kPollMilliseconds)) {
      const auto slot = std::ranges::find(slots_, reply.address, &Slot::address);
      if (slot == slots_.end() || !slot->request) continue;
      if (reply.kind == Message::kDied) {
        throw std::runtime_error(fmt::format(
            "a '{}' worker{} died on request {}: {}. If memory ran out, lower --jobs", name_,
            rank_count() > 1 ? fmt::format(" of rank {}", reply.address.rank) : "", *slot->request,
            reply.bytes));
      }
      pending_[*slot->request - delivered_].reply = std::move(reply);
      slot->request.reset();
    }
    if (children_.relay_closed()) throw std::runtime_error("the other ranks have gone");
  }

  bool deliver(const detail::Batch& batch) {
    const Pending first = std::move(pending_.front());
    pending_.pop_front();
    const Message& reply = *first.reply;
    if (reply.kind == Message::kInputError) throw InputError("{}", reply.bytes);
    if (reply.kind == Message::kFailure) throw std::runtime_error(reply.bytes);
    if (first.unrecorded) pool_.journal->record(*first.unrecorded, reply.bytes);
    return batch.done(delivered_++, reply.bytes);
  }

  Pool pool_;
  std::string_view name_;
  std::string start_;
  Children children_{detail::relay_socket()};
  std::vector<Slot> slots_;
  std::deque<Pending> pending_;  ///< from request `delivered_` on
  std::size_t delivered_ = 0;
  bool exhausted_ = false;
};

}  // namespace

int capacity(const Pool& pool) { return std::max(pool.size, 1) * rank_count(); }

detail::Dispatch detail::dispatch(const Pool& pool, std::string_view name, std::size_t task,
                                  std::string setup) {
  return [dispatcher = std::make_shared<Dispatcher>(pool, name, task, std::move(setup))](
             const Batch& batch) { dispatcher->run(batch); };
}

}  // namespace synapsex::workers
