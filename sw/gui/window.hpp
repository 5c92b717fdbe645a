#pragma once

#include <QMainWindow>
#include <filesystem>
#include <memory>

#include "sw/jobs/job.hpp"

namespace synapsex::gui {

/// The application's window, not yet shown, in the theme and the layout that it last had.
/// `worker` is the command line's executable. `file` is opened on the page for its kind.
std::unique_ptr<QMainWindow> make_window(const jobs::Settings& settings,
                                         const std::filesystem::path& worker,
                                         const QString& file = {});

}  // namespace synapsex::gui
