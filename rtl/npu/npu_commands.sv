// Carries out a command: gathers its operands, checks them, and starts the list runner, the
// planner or the voter, or forwards it to the host. `finish_o` pulses with the error, if any.
module npu_commands import npu_pkg::*, npu_types_pkg::*; (
  input  logic                         clk_i,
  input  logic                         rst_ni,
  input  logic                         start_i,
  input  logic [31:0]                  command_i,
  input  logic [NpuOperands-1:0][31:0] operands_i,
  input  logic [31:0]                  default_passes_i,
  output logic                         finish_o,
  output npu_error_e                   error_o,
  output logic [31:0]                  result_o,
  input  logic                         bus_error_i,  // since the command started
  // Control port
  output logic                         access_o,
  output access_e                      access_kind_o,
  output logic [31:0]                  access_address_o,
  output logic [31:0]                  access_word_o,
  input  logic                         access_done_i,
  input  logic [7:0][31:0]             record_i,
  // Descriptor sources
  output logic                         run_list_o,
  output logic [31:0]                  list_o,
  output logic [12:0]                  passes_o,
  output logic [31:0]                  input_o,
  output logic                         plan_matmul_o,
  output logic                         plan_copy_o,
  output logic [NpuOperands-1:0][31:0] arguments_o,
  input  logic                         plan_refused_i,
  input  logic                         work_done_i,
  input  logic                         bad_descriptor_i,
  input  logic [9:0]                   argmax_i
);
  typedef enum logic [3:0] {
    Idle, ReadOperands, Decode, ReadEntry, Work, ReadClassCount, Vote, Forward, AwaitHost
  } state_e;

  state_e         state_q;
  logic [5:0]     command;
  logic [31:0]    block, image_q, vote_address;
  logic [2:0]     word_q;
  logic [3:0]     id;
  logic           known_id, start_vote_q, vote_reads, vote_done, unused;
  logic [9:0]     winner;
  network_entry_t entry;

  // What each network's last inference left.
  logic [MaxNetworks-1:0] inferred_q;
  logic [9:0]             argmax_q[MaxNetworks];
  logic [10:0]            classes_q[MaxNetworks];
  logic [31:0]            results_q[MaxNetworks];
  logic [10:0]            running_classes_q;
  logic [31:0]            running_result_q;

  assign command  = command_i[CommandShift+:6];
  assign block    = 32'(command_i[CommandShift-1:0]) * RecordBytes;
  assign id       = arguments_o[0][3:0];
  assign known_id = arguments_o[0] < MaxNetworks;
  assign entry    = record_i;
  assign unused   = ^{command_i[31:CommandShift+6], entry.result_bytes,
                      entry.reserved1, entry.reserved2};

  npu_voter u_voter (
    .clk_i, .rst_ni, .start_i(start_vote_q), .inferred_i(inferred_q), .argmax_i(argmax_q),
    .classes_i(classes_q), .results_i(results_q), .read_o(vote_reads), .address_o(vote_address),
    .read_done_i(access_done_i), .word_i(record_i[vote_address[4:2]]), .done_o(vote_done),
    .winner_o(winner)
  );

  task automatic finish(npu_error_e error);
    state_q  <= Idle;
    finish_o <= 1'b1;
    error_o  <= error;
  endtask

  task automatic begin_access(access_e kind, logic [31:0] address, state_e next);
    access_o         <= 1'b1;
    access_kind_o    <= kind;
    access_address_o <= address;
    state_q          <= next;
  endtask

  task automatic run_list(logic [31:0] list, logic [31:0] passes, logic [31:0] image);
    list_o   <= list;
    passes_o <= passes[12:0];
    input_o  <= image;
    if (passes == 0 || passes > MaxPasses) finish(ErrBadOperand);
    else begin
      run_list_o <= 1'b1;
      state_q    <= Work;
    end
  endtask

  task automatic decode();
    case (command)
      CmdInfer:
        if (!known_id) finish(ErrNoNetwork);
        else begin_access(ReadRecord, NetworkTable + 32'(id) * RecordBytes, ReadEntry);
      CmdSetInput: begin
        image_q <= arguments_o[0];
        finish(ErrNone);
      end
      CmdGetProbs, CmdGetVariance:
        if (!known_id || !inferred_q[id]) finish(ErrNotInferred);
        else begin
          // The planner copies arguments[2] bytes from arguments[0] to arguments[1].
          arguments_o[0] <= results_q[id] + (command == CmdGetProbs ? 0 : 4 * 32'(classes_q[id]));
          arguments_o[2] <= 4 * 32'(classes_q[id]);
          plan_copy_o    <= 1'b1;
          state_q        <= Work;
        end
      CmdMatmul: begin
        plan_matmul_o <= 1'b1;
        state_q       <= Work;
      end
      CmdRun:
        if (arguments_o[0] % RecordBytes != 0) finish(ErrBadOperand);
        else run_list(arguments_o[0], default_passes_i, image_q);
      CmdGetArgmax:
        if (!known_id || !inferred_q[id]) finish(ErrNotInferred);
        else begin
          result_o <= 32'(argmax_q[id]);
          finish(ErrNone);
        end
      CmdGetNumClasses: begin_access(ReadRecord, ClassCountAddress, ReadClassCount);
      CmdMajorityVote:
        if (inferred_q == 0) finish(ErrNotInferred);
        else begin
          start_vote_q <= 1'b1;
          state_q      <= Vote;
        end
      default:
        if (32'(command) < FirstHostCommand) finish(ErrUnknownCommand);
        else state_q <= Forward;
    endcase
  endtask

  task automatic infer();
    automatic logic [31:0] image = image_q != 0 ? image_q : entry.image;
    automatic logic [31:0] passes = arguments_o[2] != 0 ? arguments_o[2] : default_passes_i;
    running_classes_q <= entry.classes[10:0];
    running_result_q  <= entry.result;
    if (entry.classes == 0 || entry.classes > MaxClasses) finish(ErrNoNetwork);
    else if (image == 0) finish(ErrNoInput);
    else if (arguments_o[1] == 0) run_list(entry.plain_list, 1, image);
    else run_list(entry.dropout_list, passes, image);
  endtask

  always_ff @(posedge clk_i) begin
    {finish_o, access_o, run_list_o, plan_matmul_o, plan_copy_o, start_vote_q} <= '0;
    case (state_q)
      Idle:
        if (start_i) begin
          arguments_o <= operands_i;
          word_q      <= '0;
          if (block != 0) begin_access(ReadRecord, block, ReadOperands);
          else state_q <= Decode;
        end
      ReadOperands:
        if (access_done_i) begin
          automatic logic [NpuOperands-1:0][31:0] merged = operands_i;
          for (int unsigned i = 0; i < NpuOperands; i++) begin
            if (!record_i[0][i]) merged[i] = record_i[i+1];
          end
          arguments_o <= merged;
          if (bus_error_i) finish(ErrBusError);
          else state_q <= Decode;
        end
      Decode:    decode();
      ReadEntry: if (access_done_i) infer();
      Work:
        if (plan_refused_i) finish(ErrBadOperand);
        else if (work_done_i) begin
          if (bus_error_i) finish(ErrBusError);
          else if (bad_descriptor_i) finish(ErrBadDescriptor);
          else begin
            finish(ErrNone);
            if (command == CmdInfer) begin
              result_o       <= 32'(argmax_i);
              inferred_q[id] <= 1'b1;
              argmax_q[id]   <= argmax_i;
              classes_q[id]  <= running_classes_q;
              results_q[id]  <= running_result_q;
            end
          end
        end
      ReadClassCount:
        if (access_done_i) begin
          result_o <= record_i[0];
          finish(ErrNone);
        end
      Vote:
        if (vote_reads) begin_access(ReadRecord, vote_address, Vote);
        else if (vote_done) begin
          if (!bus_error_i) result_o <= 32'(winner);
          finish(bus_error_i ? ErrBusError : ErrNone);
        end
      Forward: begin
        access_word_o <= 32'(word_q) == NpuOperands ? 32'(command) : arguments_o[word_q];
        begin_access(WriteWord, HostPortAddress + 4 * 32'(word_q), AwaitHost);
      end
      default:
        if (access_done_i) begin
          word_q <= word_q + 1;
          if (bus_error_i) finish(ErrHostFailed);
          else if (32'(word_q) == NpuOperands) finish(ErrNone);
          else state_q <= Forward;
        end
    endcase
    if (!rst_ni) begin
      {finish_o, access_o, run_list_o, plan_matmul_o, plan_copy_o, start_vote_q} <= '0;
      state_q    <= Idle;
      inferred_q <= '0;
      image_q    <= '0;
      result_o   <= '0;
    end
  end
endmodule
