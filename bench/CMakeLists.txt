# Each NAME_bench.cpp defines freshet::bench::add_NAME(Command&), which adds its subcommands.
file(GLOB sources CONFIGURE_DEPENDS *.cpp listings/*.cpp)
file(GLOB names RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *_bench.cpp)
list(TRANSFORM names REPLACE "(.*)_bench.cpp" "BENCHMARK(\\1)\n")
list(JOIN names "" names)
file(CONFIGURE OUTPUT ${GENERATED_DIR}/bench/benchmarks.inc CONTENT "${names}")

# The load generator knows nothing of the engine, so it is not built again when that changes.
add_library(bench_load STATIC load/http_socket.cpp load/load.cpp)
target_link_libraries(bench_load PUBLIC common)
add_executable(freshet-replay load/replay_main.cpp)
target_link_libraries(freshet-replay PRIVATE bench_load)

pkg_check_modules(ZEROMQ REQUIRED IMPORTED_TARGET libzmq)
add_executable(freshet-bench ${sources})
freshet_join_sources(freshet-bench)
target_link_libraries(freshet-bench PRIVATE feeder searchnode bench_load PkgConfig::ZEROMQ)
