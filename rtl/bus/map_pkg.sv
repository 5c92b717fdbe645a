// Which slave an address belongs to.
package map_pkg;
  import isa_pkg::*;

  typedef enum logic [2:0] {
    SlaveNone,
    SlaveRam,
    SlaveRom,
    SlaveExternal,
    SlaveConsole,
    SlaveNpu,
    SlaveHost,
    SlaveError
  } slave_e;

  function automatic logic in_region(logic [31:0] address, logic [31:0] base, logic [31:0] bytes);
    return (address & ~(bytes - 1)) == base;
  endfunction

  function automatic slave_e slave_of(logic [31:0] address, logic write);
    if (in_region(address, TextBase, TextBytes)) return SlaveRam;
    if (in_region(address, StackBase, StackBytes)) return SlaveRam;
    if (in_region(address, DataBase, DataBytes)) return SlaveRam;
    if (in_region(address, BootRomBase, BootRomBytes)) return write ? SlaveError : SlaveRom;
    if (in_region(address, BootRamBase, BootRamBytes)) return SlaveRam;
    if (in_region(address, KernelTextBase, KernelTextBytes)) return SlaveRam;
    if (in_region(address, KernelDataBase, KernelDataBytes)) return SlaveRam;
    if (in_region(address, ExternalBase, ExternalBytes)) return SlaveExternal;
    if (in_region(address, ConsoleBase, ConsoleBytes)) return SlaveConsole;
    if (in_region(address, ConsoleMirrorBase, ConsoleMirrorBytes)) return SlaveConsole;
    if (in_region(address, NpuRegistersBase, NpuRegistersBytes)) return SlaveNpu;
    if (in_region(address, HostPortBase, HostPortBytes)) return SlaveHost;
    return SlaveError;
  endfunction

  // The RAM appears in several windows, which differ in their top four address bits.
  function automatic logic [31:0] ram_offset(logic [31:0] address);
    if (address[31:28] == TextBase[31:28]) return TextInRam | address % TextBytes;
    if (address[31:28] == StackBase[31:28]) return StackInRam | address % StackBytes;
    if (address[31:28] == DataBase[31:28]) return DataInRam | address % DataBytes;
    if (address[31:28] == KernelTextBase[31:28]) return KernelTextInRam | address % KernelTextBytes;
    if (address[31:28] == KernelDataBase[31:28]) return KernelDataInRam | address % KernelDataBytes;
    return BootRamInRam | address % BootRamBytes;
  endfunction
endpackage
