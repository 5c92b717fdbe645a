#pragma once

#include <atomic>

namespace synapsex::service {

/// Runs the one job that standard input asks for, and answers on standard output. It starts no
/// thread of its own, so the job may fork. The death of the parent process raises SIGINT, whose
/// handler should set `interrupt`.
void serve(const std::atomic<bool>* interrupt);

}  // namespace synapsex::service
