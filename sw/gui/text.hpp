// Between Qt's strings and ours.
#pragma once

#include <fmt/core.h>

#include <QLocale>
#include <QString>
#include <cstdint>
#include <filesystem>
#include <string_view>

#include "sw/report/svg.hpp"

namespace synapsex::gui {

inline QString to_qt(std::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}
inline std::filesystem::path to_path(const QString& name) { return name.toStdString(); }

template <typename... Args>
QString text(fmt::format_string<Args...> format, Args&&... args) {
  return to_qt(fmt::format(format, std::forward<Args>(args)...));
}

/// 1,234,567
inline std::string grouped(std::uint64_t number) {
  return QLocale(QLocale::English).toString(qulonglong{number}).toStdString();
}

/// With an ellipsis for its middle, if it is longer.
inline QString shortened(const QString& text, std::size_t characters) {
  return to_qt(report::shorten(text.toStdString(), characters));
}

/// A tool tip that shows `plain` as it is. Qt would take "<b>" in a file's name for markup.
inline QString plain_tip(const QString& plain) {
  return "<p style='white-space:pre'>" + plain.toHtmlEscaped() + "</p>";
}

}  // namespace synapsex::gui
