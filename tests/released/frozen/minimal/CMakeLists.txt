cmake_minimum_required(VERSION 3.20)
project(minimal C)

add_executable(host host.c)

find_package(smelt REQUIRED)
smelt_add_module(calc calc.wat)
target_link_libraries(host PRIVATE calc)
