# Each NAME_bench.cpp defines freshet::bench::add_NAME(Command&), which adds its subcommands.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB names RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *_bench.cpp)
list(TRANSFORM names REPLACE "(.*)_bench.cpp" "BENCHMARK(\\1)\n")
list(JOIN names "" names)
file(CONFIGURE OUTPUT ${GENERATED_DIR}/bench/benchmarks.inc CONTENT "${names}")

pkg_check_modules(PEER_CLIENTS REQUIRED IMPORTED_TARGET libzmq libmariadb)
add_executable(freshet-bench ${sources})
freshet_join_sources(freshet-bench)
target_link_libraries(freshet-bench PRIVATE feeder searchnode PkgConfig::PEER_CLIENTS)
