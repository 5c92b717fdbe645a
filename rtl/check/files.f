// Assertions, for simulation. Read them after ../files.f.
fifo_checker.sv
idle_checker.sv
wb_checker.sv
wb_word_checker.sv
soc_binds.sv
