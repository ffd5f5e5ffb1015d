// Control tasks, FIFOs, and the sharing, blocking, flushing and rebinding of queues and microthreads.
#include "tests/sim/features.hpp"

namespace wsesim::testing {
namespace {

constexpr FifoId kFifo{0};

Control calling(int id, std::uint16_t data = 0) { return Control::single(Command::Nothing, false, id, data); }

Task note_word(Pe& pe, std::uint32_t word) {
  note(pe, word);
  co_return;
}

// PE 0 sends the words 1 and 2, a control wavelet, and the word 3.
Row with_control(Control control) {
  Row row(2);
  row.connect(kRed, 0, East);
  row.pe(0).start("send", given(
                              [](Pe& pe, Control control) -> Task {
                                co_await pe.move(out(kRed), words(1, 2));
                                co_await pe.send_control(kRed, control);
                                co_await pe.move(out(kRed), words(3, 1));
                              },
                              control));
  return row;
}

TEST_CASE("a control task runs in order with the data task, unless the wavelet is hidden or names no task") {
  const auto check_notes = [](Control control, const Words& expected) {
    Row row = with_control(control);
    row.pe(1).on_wavelet<std::uint32_t>("data", kRed, note_word);
    row.pe(1).on_control("control", 40, note_word);
    row.at_pause([&](Simulation& simulation) { CHECK(notes(simulation, 1) == expected); });
  };
  check_notes(calling(40, 99), {1, 2, 99, 3});
  check_notes(Control::single(Command::Nothing, true, 40, 99), {1, 2, 3});
  check_notes(calling(Control::kNoTaskId), {1, 2, 3});
}

TEST_CASE("a channel without a data task calls a control task only once it is unblocked") {
  for (const bool unblocks : {false, true}) {
    Row row = with_control(calling(40, 99));
    row.pe(1).on_control("control", 40, note_word);
    row.pe(1).start("receive", given(
                                   [](Pe& pe, bool unblocks) -> Task {
                                     Async how;
                                     if (unblocks) how.unblock_channel = kRed;
                                     co_await pe.move(words(0, 2), in(kRed)).async(how);
                                   },
                                   unblocks));
    row.at_pause(
        [&](Simulation& simulation) { CHECK(notes(simulation, 1) == (unblocks ? Words{99} : Words{})); });
  }
}

TEST_CASE("a control wavelet that calls a missing task is an error") {
  Row row = with_control(calling(41));
  row.pe(1).on_wavelet<std::uint32_t>("data", kRed, note_word);
  check_fails(row.program, {"PE (1, 0): a control wavelet on colour 0 calls control task 41"});
}

TEST_CASE("an operation takes a control wavelet as data, or ends on it, or drops all up to it") {
  const auto check_received = [](TaskFactory receiver, const Words& expected) {
    Row row = with_control(calling(5));
    row.pe(1).start("receive", std::move(receiver));
    row.at_pause([&](Simulation& simulation) { CHECK(read_words(simulation, 1, 0, 4) == expected); });
  };
  check_received([](Pe& pe) { return do_move(pe, words(0, 4), in(kRed)); }, {1, 2, calling(5).word(), 3});
  check_received(
      [](Pe& pe) -> Task {
        co_await pe.move(words(0, 9), in(kRed)).until_control();
        co_await pe.add(words(3, 1), in(kRed), integer_constant(10 * pe.elements_left()));
      },
      {1, 2, 102, 73});
  check_received(
      [](Pe& pe) -> Task {
        co_await pe.discard_until_control(kRed, 1);
        co_await pe.move(words(0, 1), in(kRed));
      },
      {3, 101, 102, 103});
}

TEST_CASE("a FIFO relays a stream, and its control wavelets if both ends transform them") {
  Row row = with_control(calling(40, 99));
  row.connect(kBlue, 1, West);
  row.pe(1).define_fifo({.address = 0, .bytes = 8});
  row.pe(1).start("relay", [](Pe& pe) -> Task {
    co_await pe.move(push_to(kFifo, 4, Type::U32), in(kRed).transforming_control()).async();
    co_await pe.move(out(kBlue).transforming_control(), pop_from(kFifo, 4, Type::U32)).async();
  });
  row.pe(0).on_wavelet<std::uint32_t>("data", kBlue, note_word);
  row.pe(0).on_control("control", 40, note_word);
  row.at_pause([](Simulation& simulation) { CHECK(notes(simulation, 0) == Words{1, 2, 99, 3}); });
}

TEST_CASE(
    "a blocking operation stops at a full or empty FIFO, whose next pop or push then activates a task") {
  Row row(1);
  const auto noting = [&](int value) {
    return row.pe(0).define("note", [value](Pe& pe) { return note_word(pe, value); });
  };
  row.pe(0).define_fifo({.address = 0, .bytes = 12, .on_push = noting(1000), .on_pop = noting(2000)});
  row.pe(0).start("main", [](Pe& pe) -> Task {
    co_await pe.move(push_to(kFifo, 5, Type::U32), words(10, 5));
    note(pe, pe.elements_left());
    co_await pe.move(words(20, 4), pop_from(kFifo, 4, Type::U32));
    note(pe, pe.elements_left());
  });
  row.at_pause([](Simulation& simulation) {
    CHECK(notes(simulation, 0) == Words{2, 1, 2000});
    CHECK(read_words(simulation, 0, 20, 4) == Words{10, 11, 12, 23});
    CHECK(simulation.finish().cycles == 3 + 3);
  });
}

TEST_CASE("a FIFO that stays empty is explained, and one that is set to fault is an error") {
  for (const FifoAction action : {FifoAction::Wait, FifoAction::Fault}) {
    Row row(1);
    row.pe(0).define_fifo({.address = 0, .bytes = 8, .when_empty = action});
    start_move(row.pe(0), words(8, 1), pop_from(kFifo, 1, Type::U32));
    if (action == FifoAction::Wait) {
      row.check_waits("FIFO 0 is empty, and nothing pushes to it");
    } else {
      check_fails(row.program, {"task 'move': FIFO 0 is empty, and is set to fault"});
    }
  }
}

TEST_CASE(
    "two operations on one queue go in the order of their starts, and a blocked microthread holds up both") {
  for (const bool is_blocked : {false, true}) {
    Row row(2);
    row.connect(kRed, 0, East);
    if (is_blocked) row.pe(0).block_microthread(5);
    row.pe(0).start("send", [](Pe& pe) -> Task {
      co_await pe.move(out(kRed), words(1, 2)).async({.microthread = 5});
      co_await pe.move(out(kRed), words(7, 2)).async({.priority = Priority::High, .microthread = 2});
    });
    start_move(row.pe(1), words(0, 4), in(kRed));
    if (is_blocked) {
      row.check_waits(
          "an earlier operation has its queue\n  task 'send' on PE (0, 0) waits (move of 2 wavelets, "
          "begun in cycle 0): microthread 5 is blocked");
    } else {
      row.at_pause(
          [](Simulation& simulation) { CHECK(read_words(simulation, 1, 0, 4) == Words{1, 2, 7, 8}); });
    }
  }
}

TEST_CASE("a task stalls until the microthread that it has chosen is free") {
  Row row(2);
  row.connect(kRed, 0, East);
  start_move(row.pe(0), out(kRed), words(1, 2));
  row.pe(1).start("twice", [](Pe& pe) -> Task {
    for (int i = 0; i < 2; ++i) co_await pe.move(words(i, 1), in(kRed)).async({.microthread = 3});
    note(pe, count_of(pe.now()));
  });
  row.at_pause([](Simulation& simulation) {
    CHECK(notes(simulation, 1) == Words{1 + 6});
    CHECK(read_words(simulation, 1, 0, 2) == Words{1, 2});
  });
}

TEST_CASE("a queue is rebound once its flush has activated the teardown task, and no sooner") {
  for (const bool flushes : {true, false}) {
    Row row(2);
    row.connect(kRed, 0, East);
    route_straight(row.program, kBlue, {0, 0}, East, 1);
    row.pe(1).bind_input(kBlue, 1);
    row.pe(0).allow_rebinding();
    const TaskId rebind = row.pe(0).define_teardown_task("rebind", [](Pe& pe) -> Task {
      note(pe, count_of(pe.now()));
      note(pe, pe.take_flushed_outputs());
      co_await pe.bind_output(kBlue, 0);
      co_await pe.move(out(kBlue), words(9, 1));
    });
    row.pe(0).start("send", given(
                                [](Pe& pe, bool flushes, TaskId rebind) -> Task {
                                  co_await pe.move(out(kRed), words(1, 3));
                                  if (flushes) co_await pe.flush_output(kRed);
                                  if (!flushes) co_await pe.activate(rebind);
                                },
                                flushes, rebind));
    start_move(row.pe(1), words(0, 1), in(kBlue));
    if (!flushes) {
      check_fails(row.program, {"rebinds the output queue of colour 0, which is not empty. Flush it first"});
      continue;
    }
    row.at_pause([](Simulation& simulation) {
      CHECK(notes(simulation, 0) == Words{3 + 1, bit_of(kRed)});
      CHECK(read_words(simulation, 1, 0, 1) == Words{9});
    });
  }
}

}  // namespace
}  // namespace wsesim::testing
