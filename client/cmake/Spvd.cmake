#[[
spvd_add_shaders(<target> SOURCES <file>...
                 [LINK <file>...]          # linked into each module
                 [LANGUAGE hlsl]           # for sources that do not end in .hlsl
                 [STAGE vertex|fragment|compute] [ENTRY <name>...] [DEFINES <name>[=<value>]...]
                 [INCLUDE_DIRECTORIES <dir>...] [REGISTER_SHIFT <class>=<n>...]
                 [HLSL_LAYOUT dxc|packed] [HLSL_16BIT_TYPES]
                 [MANIFEST <spvd.toml>]    # its [frontend] rules compile other languages
                 [OUTPUT_DIRECTORY <dir>]  # default: <target>, in the current build directory
                 [TARGET_ENV <env>] [EMIT spv|asm|c|rust] [REFLECT] [OPTIONS <argument>...])

Adds a target, built by default, that compiles each source to <dir>/<name>.spv (or .spvasm, .h, .rs), and with
REFLECT to <dir>/<name>.json too. A module is rebuilt when any file that went into it changes, headers included.
Sets <target>_OUTPUTS to the modules' paths.

spvd_add_pack(<target> MANIFEST <spvd.toml> [OUTPUT <file>] [OPTIONS <argument>...])

Adds a target, built by default, that builds every module and permutation of a manifest into one pack: by default
<target>.pack in the current build directory. Sets <target>_OUTPUTS to its path.

SPVD_EXECUTABLE names the program: spvd, or spvctl to use the daemon.
]]
include_guard(GLOBAL)
cmake_policy(VERSION 3.20...3.31)

find_program(SPVD_EXECUTABLE spvd REQUIRED DOC "The spvd shader compiler")

function(spvd_add_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "REFLECT;HLSL_16BIT_TYPES"
    "MANIFEST;OUTPUT_DIRECTORY;TARGET_ENV;EMIT;LANGUAGE;STAGE;HLSL_LAYOUT"
    "SOURCES;LINK;OPTIONS;ENTRY;DEFINES;INCLUDE_DIRECTORIES;REGISTER_SHIFT")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "spvd_add_shaders: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT arg_SOURCES)
    message(FATAL_ERROR "spvd_add_shaders: ${target} has no SOURCES")
  endif()

  if(NOT DEFINED arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY "${target}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)

  if(NOT DEFINED arg_EMIT)
    set(arg_EMIT spv)
  endif()
  set(forms spv asm c rust)
  set(extensions spv spvasm h rs)
  list(FIND forms "${arg_EMIT}" form)
  if(form EQUAL -1)
    message(FATAL_ERROR "spvd_add_shaders: EMIT is `${arg_EMIT}`, not spv, asm, c or rust")
  endif()
  list(GET extensions ${form} extension)

  set(options --emit "${arg_EMIT}" ${arg_OPTIONS})
  set(keywords TARGET_ENV LANGUAGE STAGE ENTRY DEFINES INCLUDE_DIRECTORIES REGISTER_SHIFT HLSL_LAYOUT)
  set(flags --target-env -x --stage --entry -D -I --register-shift --hlsl-layout)
  foreach(keyword flag IN ZIP_LISTS keywords flags)
    foreach(value IN LISTS arg_${keyword})
      list(APPEND options "${flag}" "${value}")
    endforeach()
  endforeach()
  if(arg_HLSL_16BIT_TYPES)
    list(APPEND options --hlsl-16bit-types)
  endif()
  set(manifest "")
  if(DEFINED arg_MANIFEST)
    cmake_path(ABSOLUTE_PATH arg_MANIFEST NORMALIZE OUTPUT_VARIABLE manifest)
    list(APPEND options --manifest "${manifest}")
  endif()
  set(libraries "")
  foreach(library IN LISTS arg_LINK)
    cmake_path(ABSOLUTE_PATH library NORMALIZE)
    list(APPEND libraries "${library}")
  endforeach()

  set(outputs "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source STEM LAST_ONLY name)
    if("-x" IN_LIST options AND source MATCHES "\\.(vert|frag|comp|geom|tesc|tese|mesh|task|r(gen|int|ahit|chit|miss|call))$")
      cmake_path(GET source FILENAME name)
    endif()
    set(stem "${arg_OUTPUT_DIRECTORY}/${name}")
    set(output "${stem}.${extension}")
    if(output IN_LIST outputs)
      message(FATAL_ERROR "spvd_add_shaders: two sources of ${target} would both give ${output}")
    endif()
    list(APPEND outputs "${output}")

    set(reflection "")
    set(reflect "")
    if(arg_REFLECT)
      set(reflection "${stem}.json")
      set(reflect --reflect "${reflection}")
    endif()
    add_custom_command(
      OUTPUT "${output}"
      BYPRODUCTS ${reflection}
      COMMAND "${SPVD_EXECUTABLE}" build "${source}" ${libraries} -o "${output}" --depfile "${output}.d"
              ${options} ${reflect}
      DEPENDS "${source}" ${libraries} ${manifest} "${SPVD_EXECUTABLE}"
      DEPFILE "${output}.d"
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
      COMMENT "Compiling shader ${name}"
      VERBATIM)
  endforeach()

  add_custom_target(${target} ALL DEPENDS ${outputs})
  set(${target}_OUTPUTS "${outputs}" PARENT_SCOPE)
endfunction()

function(spvd_add_pack target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MANIFEST;OUTPUT" "OPTIONS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "spvd_add_pack: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT DEFINED arg_MANIFEST)
    message(FATAL_ERROR "spvd_add_pack: ${target} has no MANIFEST")
  endif()
  if(NOT DEFINED arg_OUTPUT)
    set(arg_OUTPUT "${target}.pack")
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)

  # Only spvd knows what the manifest's patterns match, so it always runs. Its cache makes that quick, and the copy
  # keeps an unchanged pack from rebuilding what depends on it.
  set(draft "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.pack")
  cmake_path(GET arg_OUTPUT PARENT_PATH directory)
  add_custom_target(${target} ALL
    COMMAND "${SPVD_EXECUTABLE}" build --manifest "${arg_MANIFEST}" --pack "${draft}" ${arg_OPTIONS}
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${directory}"
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${draft}" "${arg_OUTPUT}"
    BYPRODUCTS "${arg_OUTPUT}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Packing shaders ${target}"
    VERBATIM)
  set(${target}_OUTPUTS "${arg_OUTPUT}" PARENT_SCOPE)
endfunction()
