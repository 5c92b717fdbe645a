// GTKWave's translate filters: on each line a value, and the text to show for it.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "models/image/image.hpp"

namespace synapsex::sim {

/// These take a valid bit and a pc, in hexadecimal.
std::string instruction_filter(const Image& image);
std::string source_filter(const Image& image);
/// Labels, for an address in hexadecimal.
std::string address_filter(const Image& image);

// The others take decimal values.
std::string register_filter(const Image& image);
/// For the busy bit and a command's code.
std::string command_filter();
/// The members of a `typedef enum` in SystemVerilog text. Throws InputError if there is none.
std::string enumeration_filter(std::string_view text, std::string_view type);

/// "$t0", or "$t10" where the program's $t10 took that register.
std::string register_label(const Image& image, std::uint32_t number);
/// Without what would break a line of a save file or a filter.
std::string plain_text(std::string_view text);

}  // namespace synapsex::sim
