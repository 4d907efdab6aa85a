# Builds two shader headers with shader-translator-fxc, and a program that embeds them.
#
#   cmake -S examples/cmake -B build && cmake --build build && build/sprites
cmake_minimum_required(VERSION 3.20)
project(sprites C)

find_program(FXC shader-translator-fxc REQUIRED)

# Compiles one entry point into <entry>.h, whose array is g_<entry>. The depfile makes the build
# follow the shader's includes.
function(add_shader target source profile entry)
  set(header "${CMAKE_CURRENT_BINARY_DIR}/${entry}.h")
  add_custom_command(
    OUTPUT "${header}"
    COMMAND "${FXC}" -nologo -WX -T ${profile} -E ${entry} -Fh "${header}" -MF "${header}.d"
            "${CMAKE_CURRENT_SOURCE_DIR}/${source}"
    DEPENDS "${source}"
    DEPFILE "${header}.d"
    VERBATIM)
  target_sources(${target} PRIVATE "${header}")
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()

add_executable(sprites main.c)
add_shader(sprites shaders/sprite.hlsl vs_4_0 sprite_vs)
add_shader(sprites shaders/sprite.hlsl ps_4_0 sprite_ps)
