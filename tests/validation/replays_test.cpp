#include "sim/core/error.hpp"
#include "sim/systemc/engine.hpp"
#include "tests/support/errors.hpp"
#include "tests/validation/rows.hpp"
#include "validation/replays/bench.hpp"

using namespace wsesim;
using namespace wsesim::validation;
using testing::check_error;

namespace {

const std::string kCora = "pe_x,pe_y,features_per_pe,words,edges_by_row";
const std::string kReduce = "algorithm,pe_x,words,group";
const std::string kSpmm = "format,alignment,tile_rows,tile_cols,features,entries";
const std::string kSpmv = "pe_x,pe_y,n,entries,tile_rows,tile_cols,most_entries_per_pe";
const std::string kStencil25 = "pe_x,pe_y,nz,block";
const std::string kStencil2d = "variant,radius,tile_w,tile_h,pe_x,pe_y";

std::vector<Case> awkward_cases(const std::string& machine) {
  return {case_of("cora_window," + machine, kCora, "2,3,3,31,5 0 9"),
          case_of("cora_window," + machine, kCora, "1,1,1,1,2"),
          case_of("reduce_row," + machine, kReduce, "two-phase,13,20,5"),
          case_of("spmm_tile," + machine, kSpmm, "csr,offset,9,5,7,6"),
          case_of("spmm_tile," + machine, kSpmm, "csc,conflict,3,5,4,15"),
          case_of("spmv_chain," + machine, kSpmv, "5,3,23,90,8,5,9"),
          case_of("spmv_chain," + machine, kSpmv, "1,2,4,0,2,4,0"),
          case_of("stencil25," + machine, kStencil25, "11,7,13,5"),
          case_of("stencil2d_tiled," + machine, kStencil2d, "general,3,7,3,4,3"),
          case_of("stencil2d_tiled," + machine, kStencil2d, "general,6,6,6,5,5"),
          case_of("stencil2d_tiled," + machine, kStencil2d, "r1,1,1,5,3,4")};
}

double cycles_on(const Case& row, const Machine& machine) { return row.run_on(machine, {}).predicted.cycles; }

}  // namespace

TEST_CASE("replays compute the right values at awkward sizes, in the same cycles on either engine") {
  for (const char* machine : {"wse2", "wse3"}) {
    for (const Case& row : awkward_cases(machine)) {
      INFO(row.labels.table(), " on ", row.labels.machine);
      const Prediction fast = row.run().predicted;
      CHECK(fast.verified);
      CHECK(row.run({.numerics = false}).predicted.cycles == fast.cycles);
      if (has_systemc()) CHECK(row.run({.engine = open_systemc}).predicted.cycles == fast.cycles);
    }
  }
}

TEST_CASE("two phases sum a row for every length and size of group") {
  for (int pes = 1; pes <= 12; ++pes) {
    for (int group = 1; group <= pes + 1; ++group) {
      CHECK(case_of("reduce_row,wse2", kReduce, fmt::format("two-phase,{},30,{}", pes, group))
                .run()
                .predicted.verified);
    }
  }
}

TEST_CASE("with free set-up a chain takes its words and six cycles a further PE") {
  CHECK(cycles_on(case_of("reduce_row,wse2", kReduce, "chain,10,100"), Machine{}) == 100 + 6 * 9);
}

TEST_CASE("rows of B and C in the same bank cost one more cycle an element") {
  const auto cycles = [](const std::string& alignment) {
    return cycles_on(case_of("spmm_tile,wse2", kSpmm, "coo," + alignment + ",8,8,12,10"), Machine{});
  };
  CHECK(cycles("conflict") - cycles("offset") == 12 * 10);
}

TEST_CASE("a small mesh stands in for stencil25 only with a note, and is within 2% of the real size") {
  const Case row = case_of("stencil25,wse2", kStencil25, "32,33,100,100");
  const Prediction small = row.run().predicted;
  const Prediction full = row.run({.numerics = false, .full = true}).predicted;
  CHECK(small.note.starts_with("17 x 18 PEs stand in for 32 x 33"));
  CHECK(full.note.empty());
  CHECK(small.cycles == doctest::Approx(full.cycles).epsilon(0.02));
}

TEST_CASE("a wrong value fails a replay") {
  Bench bench(Machine{}, {1, 1}, {});
  const Array<float> x = bench.program().at({0, 0}).allocate<float>("x", 2, Contents::of<float>({1, 2}));
  bench.run();
  check_error<MismatchError>([&] { bench.expect({0, 0}, x, std::vector{1.0, 2.01}); }, {"element 1 of 'x'"});
}

TEST_CASE("columns that contradict each other are refused") {
  const auto refused = [](const char* replay, const std::string& columns, const char* values,
                          const char* reason) {
    check_error<InputError>([&] { case_of(replay, columns, values); }, {"mine.csv:2", reason});
  };
  refused("cora_window,wse3", kCora, "2,3,2,32,5 9", "lists 2 counts, but pe_y is 3");
  refused("spmv_chain,wse3", kSpmv, "2,2,100,10,10,10,5", "need 10 x 10 PEs");
  refused("spmv_chain,wse3", kSpmv, "2,2,20,21,10,10,5", "entries: 21 is not from 5 to 20");
  refused("stencil25,wse2", kStencil25, "10,10,8,9", "block");
  refused("stencil2d_tiled,wse2", kStencil2d, "general,3,2,8,3,3", "tile_w");
}
