cmake_minimum_required(VERSION 3.20)
project(plugin CXX)

find_package(smelt REQUIRED)
smelt_add_module(shout shout.wat INTERRUPTIBLE)

add_executable(editor editor.cc)
target_compile_features(editor PRIVATE cxx_std_17)
target_link_libraries(editor PRIVATE shout)
