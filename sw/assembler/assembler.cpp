// The order of work: expand macros, declare every symbol, lay out the data, then the code, and
// encode. With the data placed first, most operands are known when their instructions are chosen.
#include "sw/assembler/assembler.hpp"

#include <algorithm>
#include <map>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "models/image/boot_block.hpp"
#include "sw/assembler/directives.hpp"
#include "sw/assembler/elf.hpp"
#include "sw/assembler/expander.hpp"
#include "sw/assembler/preprocessor.hpp"

namespace synapsex::assembler {
namespace {

bool is_instruction(const Statement& statement) {
  return statement.head != nullptr && statement.name[0] != '.' && !constant_of(statement);
}

bool acts_on_code(const Statement& statement, Section section) {
  if (statement.name == ".set" && !constant_of(statement)) return true;
  const bool reserves =
      statement.name == ".extern" || statement.name == ".comm" || statement.name == ".lcomm";
  return holds_code(section) && !reserves;
}

class Assembler {
 public:
  Assembler(std::span<const Source> sources, const Options& options)
      : sources_(sources), options_(options), symbols_(context_, sources.size()) {}

  Assembly run() {
    Image image;
    try {
      for (std::uint32_t unit = 0; unit < sources_.size(); ++unit) {
        preprocess(sources_[unit], unit, options_, context_, statements_);
      }
      name_anonymous_labels();
      declare_symbols();
      image = emit();
    } catch (const Abandoned&) {
      image = {};
    }
    std::vector<Diagnostic> errors = context_.diagnostics();
    image.files.assign(std::make_move_iterator(context_.files.begin()),
                       std::make_move_iterator(context_.files.end()));
    return {std::move(image), std::move(errors)};
  }

 private:
  /// Gives a name of its own to each numbered label ("1:", reached as 1b or 1f) and to each ".".
  void name_anonymous_labels() {
    std::map<std::string_view, int> seen;
    const auto rename = [this](Token& token, std::string_view family, std::size_t index) {
      token.text = context_.keep(fmt::format("{}{}.{}", kHiddenMark, family, index));
      token.kind = TokenKind::kName;
    };
    for (Statement& statement : statements_) {
      for (Token& label : statement.labels) {
        if (label.kind == TokenKind::kNumber) rename(label, label.text, ++seen[label.text]);
      }
      if (statement.name == "op_neur") continue;  // where these can be parts of a file name
      for (Token& token : std::span(statement.tokens).last(statement.rest.size())) {
        const std::string_view number = token.text.substr(0, token.text.size() - 1);
        if (token.text == ".") {
          rename(token, "", ++seen[""]);
          statement.labels.push_back(token);
        } else if (token.kind == TokenKind::kNumber &&
                   (token.text.ends_with('b') || token.text.ends_with('f')) &&
                   number.find_first_not_of("0123456789") == std::string_view::npos) {
          rename(token, number, seen[number] + (token.text.ends_with('f') ? 1 : 0));
        }
      }
    }
  }

  void declare_symbols() {
    for (const Statement& statement : statements_) {
      for (const Token& label : statement.labels) {
        context_.attempt(statement.site, [&] { symbols_.define(label, statement.unit); });
      }
      if (const std::optional constant = constant_of(statement)) {
        context_.attempt(statement.site, [&] {
          symbols_.define(*constant->name, statement.unit, constant->expression);
        });
      }
    }
    for (const Statement& statement : statements_) {
      if (statement.name != ".globl" && statement.name != ".global") continue;
      for (const Token& name : statement.rest) {
        context_.attempt(statement.site, [&] { symbols_.share(name, statement.unit); });
      }
    }
    for (const Statement& statement : statements_) {
      const bool shared = statement.name == ".extern" || statement.name == ".comm";
      if ((!shared && statement.name != ".lcomm") || statement.rest.size() < 2) continue;
      const Token& name = statement.rest[0];
      if (shared && symbols_.find(name.text, statement.unit) != nullptr) continue;
      context_.attempt(statement.site, [&] { symbols_.define(name, statement.unit); });
      if (shared) symbols_.share(name, statement.unit);
    }
  }

  /// The last instruction of a file's text, if data follows that it must not run into.
  static const Statement* last_before_data(std::span<const Statement> unit) {
    const Statement* last = nullptr;
    bool data_follows = false;
    bool labelled = false;
    Section section = Section::kText;
    for (const Statement& statement : unit) {
      section = section_of(statement).value_or(section);
      if (section != Section::kText) continue;
      labelled |= !statement.labels.empty();
      if (is_instruction(statement)) {
        last = &statement;
        data_follows = labelled = false;
      }
      // A .word without a label is an instruction written as a number.
      data_follows |= emits_data(statement) && (labelled || statement.name != ".word");
    }
    return data_follows ? last : nullptr;
  }

  /// Emits the code of one file, or else its data.
  void emit_unit(std::span<const Statement> unit, bool code, Emitter& out, SpareRegisters& spare) {
    Directives directives(out, symbols_);
    const Statement* const last = code ? last_before_data(unit) : nullptr;
    out.select(Section::kText);
    out.reorder = true;
    bool has_text = false;
    for (const Statement& statement : unit) {
      // The labels of a section directive belong to the section that it ends.
      out.begin(statement, holds_code(out.section()) == code);
      has_text |= out.section() == Section::kText &&
                  (is_instruction(statement) || emits_data(statement) || !statement.labels.empty());
      if (const std::optional section = section_of(statement)) out.select(*section);
      if (statement.head == nullptr || acts_on_code(statement, out.section()) != code) continue;
      context_.attempt(statement.site, [&] { emit_statement(statement, directives, out, spare); });
      if (&statement == last) out.fence();
    }
    out.select(Section::kText);
    if (code && has_text) out.fence();
  }

  void emit_statement(const Statement& statement, Directives& directives, Emitter& out,
                      SpareRegisters& spare) {
    if (constant_of(statement)) {
      if (!statement.labels.empty()) out.place_labels();
      return;
    }
    if (directives.apply(statement)) return;
    if (!holds_code(out.section())) {
      if (std::exchange(reported_code_in_data_, true)) return;
      fail(statement.head->place, "this instruction is among the data; put .text before it");
    }
    out.align(4);
    out.place_labels();
    Expander expander(statement, out, spare);
    expand_instruction(expander);
  }

  Image emit() {
    std::uint64_t commands = 0;
    for (const Statement& statement : statements_) commands += command_bytes(statement);
    Emitter out(context_, symbols_, options_.text_region, std::min<std::uint64_t>(commands, ~0U));
    out.has_handler = std::ranges::any_of(statements_, [](const Statement& statement) {
      return section_of(statement) == Section::kKernelText;
    });
    SpareRegisters spare(statements_);
    for (const bool code : {false, true}) {
      for (auto first = statements_.begin(); first != statements_.end();) {
        const auto end = std::ranges::upper_bound(statements_, first->unit, {}, &Statement::unit);
        emit_unit({std::exchange(first, end), end}, code, out, spare);
      }
    }
    for (const Statement& statement : statements_) {
      if (const std::optional constant = constant_of(statement)) {
        context_.attempt(statement.site,
                         [&] { symbols_.evaluate(constant->expression, statement.unit); });
      }
    }

    std::vector<std::uint32_t> calls;
    Image image = out.finish(calls);
    image.assembled = true;
    image.aliases = spare.aliases();
    image.symbols = symbols_.labels();
    image.entry = entry(image);
    calls.insert(calls.end(), {image.entry, boot::kHandlerAddress});
    std::ranges::sort(calls);
    for (Symbol& symbol : image.symbols) {
      symbol.function = symbol.code && std::ranges::binary_search(calls, symbol.address);
    }
    return image;
  }

  std::uint32_t entry(const Image& image) {
    for (const std::string_view name : {"__start", "_start", "main"}) {
      const Definition* label = symbols_.find_anywhere(name);
      if (label != nullptr && label->value && label->code) return *label->value;
    }
    for (const Segment& segment : image.segments) {
      if (segment.executable && !isa::kKernelText.contains(segment.address)) return segment.address;
    }
    if (context_.diagnostics().empty()) context_.abandon({{}, "there is no instruction to run"});
    return 0;
  }

  std::span<const Source> sources_;
  const Options& options_;
  Context context_;
  Symbols symbols_;
  std::vector<Statement> statements_;
  bool reported_code_in_data_ = false;
};

}  // namespace

Assembly assemble(std::span<const Source> sources, const Options& options) {
  if (sources.empty()) throw InputError("there is no source file to assemble");
  return Assembler(sources, options).run();
}

Image load_image(std::span<const std::filesystem::path> files, const Options& options) {
  std::vector<Source> sources;
  for (const std::filesystem::path& file : files) {
    Source source{file.string(), read_file(file)};
    if (is_elf(source.text)) {
      if (files.size() == 1) return read_elf(source.text, file);
      throw InputError("{}: an ELF file runs alone; give it without other files", source.path);
    }
    if (source.text.size() > kMaxSourceBytes) {
      throw InputError("{}: a source file has at most {} MiB; bring data in with --load",
                       source.path, kMaxSourceBytes >> 20);
    }
    if (file.extension() == ".c") {
      throw InputError("{}: compile C with synapsex-cc, and give the ELF file", source.path);
    }
    sources.push_back(std::move(source));
  }
  Assembly assembly = assemble(sources, options);
  if (!assembly.errors.empty()) throw InputError("{}", describe(assembly.errors));
  return std::move(assembly.image);
}

}  // namespace synapsex::assembler
