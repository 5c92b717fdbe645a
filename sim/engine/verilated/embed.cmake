# cmake -DROOT=... -DFILES=... -DOUTPUT=... -P embed.cmake
# Defines built_rtl(), so that the program can tell when its hardware is out of date.
foreach(file IN LISTS FILES)
  file(RELATIVE_PATH name ${ROOT} ${file})
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" text "${hex}")
  string(APPEND rows "      {\"${name}\", \"${text}\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"sim/engine/built_rtl.hpp\"
using namespace std::literals;
std::span<const synapsex::sim::BuiltFile> synapsex::sim::built_rtl() {
  static constexpr BuiltFile kFiles[]{
${rows}  };
  return kFiles;
}
")
