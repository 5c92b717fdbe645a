// The rules of the TLM-2.0 base protocol (IEEE 1666) for one hop, as a module to put in that hop.
#pragma once

#include <map>
#include <set>
#include <string>
#include <systemc>
#include <tlm>
#include <tuple>
#include <vector>

namespace synapsex::testing {

class ProtocolChecker : public sc_core::sc_module,
                        ::tlm::tlm_fw_transport_if<>,
                        ::tlm::tlm_bw_transport_if<> {
  using Payload = ::tlm::tlm_generic_payload;
  using Time = sc_core::sc_time;

 public:
  ::tlm::tlm_target_socket<> from_initiator{"from_initiator"};
  ::tlm::tlm_initiator_socket<> to_target{"to_target"};
  std::set<std::string> broken;  ///< rules
  int calls = 0;

  explicit ProtocolChecker(const sc_core::sc_module_name& name) : sc_module(name) {
    from_initiator.bind(static_cast<::tlm::tlm_fw_transport_if<>&>(*this));
    to_target.bind(static_cast<::tlm::tlm_bw_transport_if<>&>(*this));
  }

 private:
  /// What only the initiator may set. The target may change the data of a read.
  using Attributes =
      std::tuple<::tlm::tlm_command, sc_dt::uint64, unsigned char*, unsigned, unsigned,
                 unsigned char*, std::vector<unsigned char>, std::vector<unsigned char>>;
  static Attributes fixed_part(const Payload& p, bool with_data) {
    const auto copy = [](const unsigned char* bytes, unsigned size) {
      return bytes == nullptr ? std::vector<unsigned char>() : std::vector(bytes, bytes + size);
    };
    return std::tuple(
        p.get_command(), p.get_address(), p.get_data_ptr(), p.get_data_length(),
        p.get_streaming_width(), p.get_byte_enable_ptr(),
        copy(p.get_byte_enable_ptr(), p.get_byte_enable_length()),
        copy(with_data && !p.is_read() ? p.get_data_ptr() : nullptr, p.get_data_length()));
  }
  struct Transaction {
    Attributes attributes;
    ::tlm::tlm_phase phase = ::tlm::BEGIN_REQ;
    Time time;
  };

  void require(bool holds, const char* rule) {
    if (!holds) broken.insert(rule);
  }
  static Time at(const Time& delay) { return sc_core::sc_time_stamp() + delay; }

  void begin(Payload& payload, const Time& delay) {
    ++calls;
    require(payload.get_response_status() == ::tlm::TLM_INCOMPLETE_RESPONSE,
            "a request's status is incomplete");
    require(!payload.is_dmi_allowed(), "a request's DMI hint is false");
    require(payload.get_streaming_width() != 0, "the streaming width is not 0");
    require(payload.get_command() == ::tlm::TLM_IGNORE_COMMAND ||
                (payload.get_data_ptr() != nullptr && payload.get_data_length() != 0),
            "a read or write has data");
    require(
        open_.insert({&payload, {fixed_part(payload, true), ::tlm::BEGIN_REQ, at(delay)}}).second,
        "a payload is in one transaction at a time");
  }

  void check_response(Payload& payload) {
    require(payload.get_response_status() != ::tlm::TLM_INCOMPLETE_RESPONSE,
            "the target sets the status");
    require(open_[&payload].attributes == fixed_part(payload, true),
            "the target leaves the attributes alone");
  }

  void check_time(Payload& payload, const Time& delay) {
    require(at(delay) >= std::exchange(open_[&payload].time, at(delay)), "time does not go back");
  }

  /// A transition, made by a call or by the return from one.
  void enter(Payload& payload, const ::tlm::tlm_phase& phase, bool by_target, const Time& delay) {
    const ::tlm::tlm_phase before = std::exchange(open_[&payload].phase, phase);
    check_time(payload, delay);
    if (phase == ::tlm::END_REQ) {
      require(by_target && before == ::tlm::BEGIN_REQ, "the target ends a request that has begun");
    } else if (phase == ::tlm::BEGIN_RESP) {
      require(by_target && before != ::tlm::BEGIN_RESP, "the target begins one response");
      require(std::exchange(response_, &payload) == nullptr,
              "one response is in progress at a time");
      check_response(payload);
    } else {
      require(!by_target && phase == ::tlm::END_RESP && before == ::tlm::BEGIN_RESP,
              "the initiator ends a response that has begun");
      end(payload);
    }
    if (request_ == &payload) request_ = nullptr;
  }

  void end(Payload& payload) {
    open_.erase(&payload);
    if (request_ == &payload) request_ = nullptr;
    if (response_ == &payload) response_ = nullptr;
  }

  ::tlm::tlm_sync_enum returned(::tlm::tlm_sync_enum status, Payload& payload,
                                const ::tlm::tlm_phase& phase, const Time& delay,
                                const std::pair<::tlm::tlm_phase, Time>& called, bool by_target) {
    if (status == ::tlm::TLM_ACCEPTED) {
      require(phase == called.first && delay == called.second, "TLM_ACCEPTED changes nothing");
    } else if (status == ::tlm::TLM_UPDATED) {
      enter(payload, phase, by_target, delay);
    } else if (open_.contains(&payload)) {
      if (by_target) check_response(payload);
      check_time(payload, delay);
      end(payload);
    }
    return status;
  }

  void b_transport(Payload& payload, Time& delay) override {
    begin(payload, delay);
    to_target->b_transport(payload, delay);
    check_response(payload);
    check_time(payload, delay);
    end(payload);
  }

  ::tlm::tlm_sync_enum nb_transport_fw(Payload& payload, ::tlm::tlm_phase& phase,
                                       Time& delay) override {
    require(payload.has_mm() && payload.get_ref_count() > 0,
            "a non-blocking payload has a memory manager");
    if (phase == ::tlm::BEGIN_REQ) {
      begin(payload, delay);
      require(std::exchange(request_, &payload) == nullptr, "one request is in progress at a time");
    } else {
      enter(payload, phase, false, delay);
    }
    const std::pair called{phase, delay};
    return returned(to_target->nb_transport_fw(payload, phase, delay), payload, phase, delay,
                    called, true);
  }

  ::tlm::tlm_sync_enum nb_transport_bw(Payload& payload, ::tlm::tlm_phase& phase,
                                       Time& delay) override {
    require(open_.contains(&payload), "the target speaks only of open transactions");
    enter(payload, phase, true, delay);
    const std::pair called{phase, delay};
    return returned(from_initiator->nb_transport_bw(payload, phase, delay), payload, phase, delay,
                    called, false);
  }

  bool get_direct_mem_ptr(Payload& payload, ::tlm::tlm_dmi& dmi) override {
    ++calls;
    require(payload.is_read() || payload.is_write(), "DMI is asked for reading or writing");
    require(dmi.get_dmi_ptr() == nullptr && dmi.is_none_allowed() && dmi.get_start_address() == 0 &&
                dmi.get_end_address() == ~sc_dt::uint64{0} && dmi.get_read_latency() == Time() &&
                dmi.get_write_latency() == Time(),
            "a DMI descriptor starts in its initial state");
    const auto before = fixed_part(payload, false);
    const sc_dt::uint64 deltas = sc_core::sc_delta_count();
    const bool granted = to_target->get_direct_mem_ptr(payload, dmi);
    require(before == fixed_part(payload, false), "the target leaves the attributes alone");
    require(deltas == sc_core::sc_delta_count(), "DMI and debug calls do not wait");
    require(!granted || dmi.get_dmi_ptr() != nullptr, "a grant has a pointer");
    return granted;
  }

  unsigned transport_dbg(Payload& payload) override {
    ++calls;
    const auto before = fixed_part(payload, true);
    const ::tlm::tlm_response_status status = payload.get_response_status();
    const sc_dt::uint64 deltas = sc_core::sc_delta_count();
    const unsigned count = to_target->transport_dbg(payload);
    require(count <= payload.get_data_length(), "a debug call moves no more than was asked");
    require(before == fixed_part(payload, true) && status == payload.get_response_status(),
            "the target leaves the attributes alone");
    require(deltas == sc_core::sc_delta_count(), "DMI and debug calls do not wait");
    return count;
  }

  void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override {
    from_initiator->invalidate_direct_mem_ptr(first, last);
  }

  std::map<Payload*, Transaction> open_;
  Payload* request_ = nullptr;
  Payload* response_ = nullptr;
};

}  // namespace synapsex::testing
