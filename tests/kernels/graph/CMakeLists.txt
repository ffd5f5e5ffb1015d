find_package(ZLIB REQUIRED)
find_package(LibArchive REQUIRED)
wsesim_test(graph wsesim_graph OpenMP::OpenMP_CXX ZLIB::ZLIB LibArchive::LibArchive)

# The command, on a list with gaps in its ids, a repeat and no reverse edges.
set(sample ${CMAKE_CURRENT_BINARY_DIR}/edges.csv)
file(WRITE ${sample} "source,target,weight\n3,7,2\n3,7,0.5\n3,9,4\n")
add_test(NAME graph_command_json COMMAND wsesim graph ${sample} --json)
add_test(NAME graph_command_text COMMAND wsesim graph ${sample})
set_tests_properties(graph_command_json PROPERTIES PASS_REGULAR_EXPRESSION
  "\"rows\": 3,.*\"cols\": 3,.*\"entries\": 3,.*\"sum\": 6.5,.*\"row_weighted_sum\": 6.5,.*\"distinct_entries\": 2,")
set_tests_properties(graph_command_text PROPERTIES PASS_REGULAR_EXPRESSION
  "no edge has its reverse.*Repeats +1.*In-degree +0 to 2,.*Out-degree +0 to 3,.*3 to 9, compacted")
