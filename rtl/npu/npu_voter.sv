// The majority vote of the networks that have inferred. For each one's class it counts the votes
// and adds up every network's mean, read from memory. Most votes win, then the larger sum, then
// the lower class.
module npu_voter import npu_pkg::*; (
  input  logic                   clk_i,
  input  logic                   rst_ni,
  input  logic                   start_i,
  input  logic [MaxNetworks-1:0] inferred_i,
  input  logic [9:0]             argmax_i[MaxNetworks],
  input  logic [10:0]            classes_i[MaxNetworks],
  input  logic [31:0]            results_i[MaxNetworks],
  output logic                   read_o,
  output logic [31:0]            address_o,
  input  logic                   read_done_i,
  input  logic [31:0]            word_i,
  output logic                   done_o,
  output logic [9:0]             winner_o
);
  typedef enum logic [2:0] {Idle, Nominate, Ask, Read, Rank} state_e;

  // Ordered so that the larger standing wins.
  typedef struct packed {
    logic [4:0]  votes;
    logic [35:0] means;
    logic [9:0]  inverted_class;
  } standing_t;

  state_e                 state_q;
  logic [MaxNetworks-1:0] nominators_q, voters_q;  // still to be heard
  standing_t              candidate_q, best_q;

  assign winner_o = ~best_q.inverted_class;

  function automatic logic [3:0] any_of(logic [MaxNetworks-1:0] networks);
    any_of = '0;
    for (int unsigned i = 0; i < MaxNetworks; i++) if (networks[i]) any_of = 4'(i);
  endfunction

  always_ff @(posedge clk_i) begin
    {read_o, done_o} <= '0;
    case (state_q)
      Idle:
        if (start_i) begin
          nominators_q <= inferred_i;
          best_q       <= '0;
          state_q      <= Nominate;
        end
      Nominate: begin
        automatic logic [3:0] nominator = any_of(nominators_q);
        nominators_q[nominator] <= 1'b0;
        candidate_q <= '{'0, '0, ~argmax_i[nominator]};
        voters_q    <= inferred_i;
        done_o      <= nominators_q == 0;
        state_q     <= nominators_q == 0 ? Idle : Ask;
      end
      Ask: begin
        automatic logic [3:0] voter = any_of(voters_q);
        automatic logic [9:0] nominee = ~candidate_q.inverted_class;
        voters_q[voter] <= 1'b0;
        address_o <= results_i[voter] + 4 * 32'(nominee);
        if (voters_q == 0) state_q <= Rank;
        else begin
          if (argmax_i[voter] == nominee) candidate_q.votes <= candidate_q.votes + 1;
          if (11'(nominee) < classes_i[voter]) begin
            read_o  <= 1'b1;
            state_q <= Read;
          end
        end
      end
      Read:
        if (read_done_i) begin
          candidate_q.means <= candidate_q.means + 36'(word_i);
          state_q           <= Ask;
        end
      default: begin
        if (candidate_q > best_q) best_q <= candidate_q;
        state_q <= Nominate;
      end
    endcase
    if (!rst_ni) begin
      {read_o, done_o} <= '0;
      state_q <= Idle;
    end
  end
endmodule
