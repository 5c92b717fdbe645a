#include <dwarf.h>
#include <elf.h>
#include <fmt/core.h>

#include <algorithm>

#include "models/base/error.hpp"
#include "models/isa/memory_map.hpp"
#include "sw/assembler/elf.hpp"

namespace synapsex::assembler {
namespace {

constexpr std::uint32_t kAbiO32 = 0x1000;
/// Each takes up to two sections, and section numbers end at SHN_LORESERVE.
constexpr std::size_t kMaxSegments = 32'000;

struct Bytes {
  std::string data;

  template <typename Plain>
  Bytes& put(const Plain& value) {
    data.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
  }
  Bytes& put(std::initializer_list<std::uint8_t> bytes) {
    data.append(bytes.begin(), bytes.end());
    return *this;
  }
  /// Returns where the text starts.
  std::uint32_t text(std::string_view characters) {
    const std::size_t start = data.size();
    data.append(characters).push_back('\0');
    return start;
  }
  /// Signed LEB128, which for a value that is not negative also reads as unsigned.
  Bytes& variable(std::int64_t value) {
    for (; value < -64 || value >= 64; value >>= 7) data += static_cast<char>(value | 0x80);
    data += static_cast<char>(value & 0x7F);
    return *this;
  }
  /// With the 32-bit length that opens a DWARF unit.
  [[nodiscard]] std::string unit() const {
    return Bytes().put(static_cast<std::uint32_t>(data.size())).data + data;
  }
};

constexpr std::uint16_t kDwarfVersion = 3;

std::string line_table(const Image& image) {
  Bytes header;
  // Instruction length, is_stmt, line base and range, and the standard opcodes' operand counts.
  header.put({1, 1, 0, 1, 10, 0, 1, 1, 1, 1, 0, 0, 0, 1}).put({0});
  for (const SourceFile& file : image.files) {
    header.text(file.path);
    header.put({0, 0, 0});
  }
  header.put({0});

  Bytes table;
  table.put(kDwarfVersion).data += header.unit();
  std::int64_t line = 1;
  for (auto span = image.lines.begin(); span != image.lines.end(); ++span) {
    if (span == image.lines.begin() || span[-1].end != span->address) {
      table.put({0, 5, DW_LNE_set_address}).put(span->address);
      line = 1;
    }
    table.put({DW_LNS_set_file}).variable(span->file + 1);
    table.put({DW_LNS_advance_line}).variable(span->line - line);
    table.put({DW_LNS_copy, DW_LNS_advance_pc}).variable(span->end - span->address);
    line = span->line;
    if (span + 1 == image.lines.end() || span[1].address != span->end) {
      table.put({0, 1, DW_LNE_end_sequence});
    }
  }
  return table.unit();
}

std::string abbreviations() {
  return Bytes()
      .put({1, DW_TAG_compile_unit, DW_CHILDREN_no, DW_AT_stmt_list, DW_FORM_data4, DW_AT_low_pc,
            DW_FORM_addr, DW_AT_high_pc, DW_FORM_addr, DW_AT_language, DW_FORM_data2, DW_AT_name,
            DW_FORM_string, DW_AT_comp_dir, DW_FORM_string, 0, 0, 0})
      .data;
}

std::string compilation_unit(const Image& image) {
  Bytes unit;
  unit.put(kDwarfVersion).put(std::uint32_t{0}).put({4, 1}).put(std::uint32_t{0});
  unit.put(image.lines.front().address).put(image.lines.back().end);
  unit.put(std::uint16_t{DW_LANG_Mips_Assembler});
  unit.text(image.files[0].path);
  unit.text(std::filesystem::current_path().string());
  return unit.unit();
}

std::string_view section_name(const Segment& segment) {
  if (isa::kKernelText.contains(segment.address)) return ".ktext";
  if (isa::kKernelData.contains(segment.address)) return ".kdata";
  if (segment.executable) return ".text";
  return isa::kText.contains(segment.address) ? ".npu" : ".data";
}

class Writer {
 public:
  explicit Writer(const Image& image) : image_(image) {
    file_.data.resize(sizeof(Elf32_Ehdr) + image.segments.size() * sizeof(Elf32_Phdr));
    names_.text("");
  }

  std::string write() {
    Bytes headers;
    for (const Segment& segment : image_.segments) headers.put(add_segment(segment));
    add_symbols();
    if (!image_.lines.empty()) {
      add(".debug_abbrev", {.sh_type = SHT_MIPS_DWARF}, abbreviations());
      add(".debug_info", {.sh_type = SHT_MIPS_DWARF}, compilation_unit(image_));
      add(".debug_line", {.sh_type = SHT_MIPS_DWARF}, line_table(image_));
    }
    std::string aliases = fmt::format("{}\n", kAliasVersion);
    for (const RegisterAlias& alias : image_.aliases) {
      aliases += fmt::format("{}={}\n", alias.name, alias.number);
    }
    add(kAliasSection, {.sh_type = SHT_PROGBITS}, aliases);
    add(".shstrtab", {.sh_type = SHT_STRTAB}, names_.data + ".shstrtab" + '\0');

    pad_to(0);
    const Elf32_Ehdr header{
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_EXEC,
        .e_machine = EM_MIPS,
        .e_version = EV_CURRENT,
        .e_entry = image_.entry,
        .e_phoff = sizeof(Elf32_Ehdr),
        .e_shoff = static_cast<Elf32_Off>(file_.data.size()),
        .e_flags = EF_MIPS_ARCH_32R2 | kAbiO32 | EF_MIPS_NOREORDER,
        .e_ehsize = sizeof(Elf32_Ehdr),
        .e_phentsize = sizeof(Elf32_Phdr),
        .e_phnum = static_cast<Elf32_Half>(image_.segments.size()),
        .e_shentsize = sizeof(Elf32_Shdr),
        .e_shnum = static_cast<Elf32_Half>(sections_.size()),
        .e_shstrndx = static_cast<Elf32_Half>(sections_.size() - 1)};
    for (const Elf32_Shdr& section : sections_) file_.put(section);
    const std::string start = Bytes().put(header).data + headers.data;
    return file_.data.replace(0, start.size(), start);
  }

 private:
  /// A loader maps pages, so a segment's offset and address agree within one.
  static constexpr std::uint32_t kPageBytes = 4096;

  void pad_to(std::uint32_t address, std::uint32_t alignment = 4) {
    file_.data.append((address - file_.data.size()) & (alignment - 1), '\0');
  }

  std::uint32_t add(std::string_view name, Elf32_Shdr section, std::string_view bytes) {
    if (section.sh_type != SHT_NOBITS) {
      pad_to(section.sh_addr, (section.sh_flags & SHF_ALLOC) != 0 ? kPageBytes : 4);
      section.sh_size = bytes.size();
    }
    section.sh_name = names_.text(name);
    section.sh_offset = file_.data.size();
    section.sh_addralign = section.sh_addr % 4 == 0 ? 4 : 1;
    file_.data += bytes;
    sections_.push_back(section);
    return section.sh_offset;
  }

  Elf32_Phdr add_segment(const Segment& segment) {
    const auto stored = static_cast<std::uint32_t>(segment.bytes.size());
    const Elf32_Word flags = SHF_ALLOC | (segment.executable ? SHF_EXECINSTR : SHF_WRITE);
    const std::uint32_t offset =
        add(section_name(segment),
            {.sh_type = SHT_PROGBITS, .sh_flags = flags, .sh_addr = segment.address},
            {reinterpret_cast<const char*>(segment.bytes.data()), stored});
    if (segment.zero_bytes != 0) {
      add(".bss",
          {.sh_type = SHT_NOBITS,
           .sh_flags = SHF_ALLOC | SHF_WRITE,
           .sh_addr = segment.address + stored,
           .sh_size = segment.zero_bytes},
          {});
    }
    return {.p_type = PT_LOAD,
            .p_offset = offset,
            .p_vaddr = segment.address,
            .p_paddr = segment.address,
            .p_filesz = stored,
            .p_memsz = stored + segment.zero_bytes,
            .p_flags = Elf32_Word{PF_R | PF_W} | (segment.executable ? PF_X : 0),
            .p_align = kPageBytes};
  }

  void add_symbols() {
    Bytes names;
    Bytes table;
    names.text("");
    table.put(Elf32_Sym{});
    // Symbols and sections are both in address order.
    Elf32_Section home = 1;
    for (const Symbol& symbol : image_.symbols) {
      while (home + 1U < sections_.size() && sections_[home + 1].sh_addr <= symbol.address) ++home;
      const int type = symbol.function ? STT_FUNC : symbol.code ? STT_NOTYPE : STT_OBJECT;
      table.put(Elf32_Sym{.st_name = names.text(symbol.name),
                          .st_value = symbol.address,
                          .st_info = static_cast<std::uint8_t>(ELF32_ST_INFO(STB_GLOBAL, type)),
                          .st_shndx = home});
    }
    add(".symtab",
        {.sh_type = SHT_SYMTAB,
         .sh_link = static_cast<Elf32_Word>(sections_.size() + 1),
         .sh_info = 1,
         .sh_entsize = sizeof(Elf32_Sym)},
        table.data);
    add(".strtab", {.sh_type = SHT_STRTAB}, names.data);
  }

  const Image& image_;
  Bytes file_;
  Bytes names_;
  std::vector<Elf32_Shdr> sections_{Elf32_Shdr{}};
};

}  // namespace

std::string write_elf(const Image& image) {
  if (image.segments.size() > kMaxSegments) {
    throw InputError(
        "the program lies in {} separate pieces, and an ELF file holds {}; put its .space "
        "directives together",
        image.segments.size(), kMaxSegments);
  }
  return Writer(image).write();
}

}  // namespace synapsex::assembler
