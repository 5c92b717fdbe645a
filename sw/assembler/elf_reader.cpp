#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>
#include <memory>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "models/base/text.hpp"
#include "sw/assembler/elf.hpp"
#include "sw/assembler/preprocessor.hpp"

namespace synapsex::assembler {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kRemedy = "build it with synapsex-cc";
constexpr std::uint32_t kCompressedCode = 0x06000000;  // MIPS16 or microMIPS, in e_flags
constexpr std::uint32_t kRelease6 = 0x90000000;

/// Tables may overlap and names may share their text, so a damaged file could describe far more
/// than it holds.
class Allowance {
 public:
  Allowance(std::size_t file_bytes, const fs::path& path)
      : left_(kGrowth * file_bytes), path_(path) {}

  void spend(std::uint64_t bytes) {
    if (bytes > left_) damaged();
    left_ -= bytes;
  }
  [[noreturn]] void damaged() const {
    throw InputError("{}: this ELF file is cut short or damaged; build it again", path_.string());
  }

 private:
  static constexpr std::uint64_t kGrowth = 8;
  std::uint64_t left_;
  const fs::path& path_;
};

void check_header(Elf* elf, const GElf_Ehdr& header, const fs::path& path) {
  const auto refuse = [&](std::string_view cause) {
    throw InputError("{}: {}; {}", path.string(), cause, kRemedy);
  };
  if (header.e_machine != EM_MIPS) refuse("this ELF file is for another processor, not MIPS");
  if (header.e_ident[EI_DATA] != ELFDATA2LSB) refuse("it is big-endian, and this CPU is not");
  if (gelf_getclass(elf) != ELFCLASS32) refuse("it is a 64-bit program, and this CPU has 32");
  if (header.e_type == ET_REL) refuse("it is an object file, which is not linked yet");
  if (header.e_type != ET_EXEC) refuse("it is not a static executable");
  if ((header.e_flags & kCompressedCode) != 0 || (header.e_flags & EF_MIPS_ARCH) >= kRelease6) {
    refuse("it uses MIPS16, microMIPS or release 6, and this CPU is MIPS32 release 2");
  }
}

std::vector<Segment> read_segments(Elf* elf, int count, std::string_view bytes,
                                   const fs::path& path, Allowance& allowance) {
  std::vector<Segment> segments;
  for (int i = 0; i < count; ++i) {
    GElf_Phdr header;
    const bool whole = gelf_getphdr(elf, i, &header) != nullptr;
    if (whole && header.p_type == PT_INTERP) {
      throw InputError("{}: it needs shared libraries; {}", path.string(), kRemedy);
    }
    if (whole && (header.p_type != PT_LOAD || header.p_memsz == 0)) continue;
    if (!whole || header.p_filesz > header.p_memsz ||
        (header.p_filesz > 0 && header.p_offset + header.p_filesz > bytes.size())) {
      allowance.damaged();
    }
    allowance.spend(header.p_filesz);
    const std::string_view stored =
        header.p_filesz > 0 ? bytes.substr(header.p_offset, header.p_filesz) : "";
    segments.push_back({static_cast<std::uint32_t>(header.p_vaddr),
                        {stored.begin(), stored.end()},
                        static_cast<std::uint32_t>(header.p_memsz - header.p_filesz),
                        (header.p_flags & PF_X) != 0});
  }
  if (segments.empty()) throw InputError("{}: it has nothing to load; {}", path.string(), kRemedy);
  return segments;
}

void read_symbols(Elf* elf, Elf_Data* table, std::size_t names, Image& image,
                  Allowance& allowance) {
  GElf_Sym symbol;
  for (int i = 1; gelf_getsym(table, i, &symbol) != nullptr; ++i) {
    const char* name = elf_strptr(elf, names, symbol.st_name);
    const int type = GELF_ST_TYPE(symbol.st_info);
    GElf_Shdr home;
    if (name == nullptr || *name == '\0' || type > STT_FUNC || symbol.st_shndx == SHN_UNDEF ||
        gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &home) == nullptr) {
      continue;
    }
    allowance.spend(std::strlen(name));
    image.symbols.push_back({name, static_cast<std::uint32_t>(symbol.st_value),
                             (home.sh_flags & SHF_EXECINSTR) != 0,
                             type == STT_FUNC || symbol.st_value == image.entry});
  }
}

void read_aliases(std::string_view text, const fs::path& path, Image& image) {
  const std::vector<std::string> lines = split_lines(text);
  if (lines.empty() || lines[0] != kAliasVersion) {
    throw InputError("{}: its {} section is damaged, or from a newer SynapseX; assemble it again",
                     path.string(), kAliasSection);
  }
  image.assembled = true;
  for (const std::string& line : std::span(lines).subspan(1)) {
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos) continue;
    RegisterAlias alias{line.substr(0, equals), 32};
    std::from_chars(&line[equals + 1], line.data() + line.size(), alias.number);
    if (alias.number < 32) image.aliases.push_back(alias);
  }
}

SourceFile read_source(const fs::path& path, std::size_t& bytes_left) {
  SourceFile file{path.lexically_normal()};
  const fs::path near = path.lexically_proximate(fs::current_path());
  if (!near.string().starts_with("..")) file.path = near;
  try {
    const std::string text = read_file(path, bytes_left);
    bytes_left -= text.size();
    file.lines = split_lines(text);
  } catch (const InputError&) {
    file.lines.clear();  // the lines are a courtesy, and the program runs without them
  }
  return file;
}

void read_lines(Elf* elf, Image& image, Allowance& allowance) {
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(dwarf_begin_elf(elf, DWARF_C_READ, nullptr),
                                                      dwarf_end);
  std::map<std::string, std::uint32_t> file_numbers;
  std::size_t source_bytes_left = kMaxSourceBytes;
  Dwarf_CU* unit = nullptr;
  Dwarf_Die root;
  while (dwarf &&
         dwarf_get_units(dwarf.get(), unit, &unit, nullptr, nullptr, &root, nullptr) == 0) {
    Dwarf_Lines* rows = nullptr;
    std::size_t count = 0;
    if (dwarf_getsrclines(&root, &rows, &count) != 0) continue;
    allowance.spend(count);
    Dwarf_Attribute attribute;
    const char* folder = dwarf_formstring(dwarf_attr(&root, DW_AT_comp_dir, &attribute));
    for (std::size_t i = 0; i + 1 < count; ++i) {
      Dwarf_Line* row = dwarf_onesrcline(rows, i);
      Dwarf_Addr start = 0;
      Dwarf_Addr end = 0;
      int line = 0;
      bool ends_sequence = false;
      dwarf_lineaddr(row, &start);
      dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &end);
      dwarf_lineno(row, &line);
      dwarf_lineendsequence(row, &ends_sequence);
      const char* name = dwarf_linesrc(row, nullptr, nullptr);
      if (ends_sequence || end <= start || line <= 0 || name == nullptr || !image.word_at(start)) {
        continue;
      }
      const auto [file, added] = file_numbers.try_emplace(name, image.files.size());
      if (added) {
        image.files.push_back(
            read_source(fs::path(folder ? folder : "") / name, source_bytes_left));
      }
      image.lines.push_back({static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(end),
                             file->second, static_cast<std::uint32_t>(line)});
    }
  }
  std::ranges::stable_sort(image.lines, {}, &LineSpan::address);
}

}  // namespace

bool is_elf(std::string_view bytes) { return bytes.starts_with(ELFMAG); }

Image read_elf(std::string_view bytes, const fs::path& path) {
  elf_version(EV_CURRENT);
  std::string copy(bytes);  // libelf may write to what it is given
  const std::unique_ptr<Elf, int (*)(Elf*)> owner(elf_memory(copy.data(), copy.size()), elf_end);
  Elf* const elf = owner.get();
  Allowance allowance(bytes.size(), path);
  GElf_Ehdr header;
  if (gelf_getehdr(elf, &header) == nullptr) allowance.damaged();
  check_header(elf, header, path);

  Image image{static_cast<std::uint32_t>(header.e_entry),
              read_segments(elf, header.e_phnum, bytes, path, allowance)};
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr about;
    Elf_Data* data = elf_getdata(section, nullptr);
    if (gelf_getshdr(section, &about) == nullptr || data == nullptr || data->d_buf == nullptr) {
      continue;
    }
    allowance.spend(data->d_size);
    if ((about.sh_flags & SHF_EXECINSTR) != 0) {
      image.code.push_back(
          {static_cast<std::uint32_t>(about.sh_addr), static_cast<std::uint32_t>(about.sh_size)});
    }
    if (about.sh_type == SHT_SYMTAB) read_symbols(elf, data, about.sh_link, image, allowance);
    const char* name = elf_strptr(elf, header.e_shstrndx, about.sh_name);
    if (name != nullptr && name == kAliasSection) {
      read_aliases({static_cast<const char*>(data->d_buf), data->d_size}, path, image);
    }
  }
  std::ranges::stable_sort(image.symbols, {}, &Symbol::address);
  read_lines(elf, image, allowance);
  return image;
}

}  // namespace synapsex::assembler
