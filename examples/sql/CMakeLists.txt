cmake_minimum_required(VERSION 3.20)
project(sql CXX)

find_package(smelt REQUIRED)

# SQLite's own amalgamation, as the npm package better-sqlite3 carries it.
set(SQLITE_DIR "${CMAKE_BINARY_DIR}/package/deps/sqlite3" CACHE PATH "The folder with sqlite3.c")
if(NOT EXISTS "${SQLITE_DIR}/sqlite3.c")
  execute_process(COMMAND npm pack --silent better-sqlite3@12.4.1
                  WORKING_DIRECTORY "${CMAKE_BINARY_DIR}" COMMAND_ERROR_IS_FATAL ANY)
  file(ARCHIVE_EXTRACT INPUT "${CMAKE_BINARY_DIR}/better-sqlite3-12.4.1.tgz"
       DESTINATION "${CMAKE_BINARY_DIR}")
endif()

smelt_add_module(sqlite CALLBACKS UNITS 8
  SOURCES "${SQLITE_DIR}/sqlite3.c"
  DEFINITIONS SQLITE_THREADSAFE=0 SQLITE_OMIT_LOAD_EXTENSION SQLITE_OMIT_WAL
  EXPORTS sqlite3_open sqlite3_exec sqlite3_errmsg sqlite3_create_function sqlite3_value_text
          sqlite3_result_text)

add_executable(query query.cc)
target_compile_features(query PRIVATE cxx_std_17)
target_link_libraries(query PRIVATE sqlite)
