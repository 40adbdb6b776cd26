#[[
spvd_add_shaders(<target> SOURCES <file>...
                 [LINK <file>...]          # linked into each module
                 [MANIFEST <spvd.toml>]    # its [frontend] rules compile sources that are not IR
                 [OUTPUT_DIRECTORY <dir>]  # default: <target>, in the current build directory
                 [TARGET_ENV <env>] [EMIT spv|asm|c|rust] [REFLECT] [OPTIONS <argument>...])

Adds a target, built by default, that compiles each source to <dir>/<name>.spv (or .spvasm, .h, .rs), and with
REFLECT to <dir>/<name>.json too. A module is rebuilt when any file that went into it changes, headers included.
Sets <target>_OUTPUTS to the modules' paths. SPVD_EXECUTABLE names the program: spvd, or spvctl to use the daemon.
]]
include_guard(GLOBAL)
cmake_policy(VERSION 3.20...3.31)

find_program(SPVD_EXECUTABLE spvd REQUIRED DOC "The spvd shader compiler")

function(spvd_add_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "REFLECT" "MANIFEST;OUTPUT_DIRECTORY;TARGET_ENV;EMIT" "SOURCES;LINK;OPTIONS")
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
  if(DEFINED arg_TARGET_ENV)
    list(APPEND options --target-env "${arg_TARGET_ENV}")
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
