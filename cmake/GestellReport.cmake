# gestell_add_report(<name> TARGETS <target>... [ALL] [OUTPUT <file>]
#                    [FAIL_ON <kinds>] [OPTIONS <option>...])
#
# Adds the target <name>. It analyses each CUDA source of the targets in a build
# step of its own, and merges the reports into OUTPUT (default: <name>.json).
# docs/large-builds.md has the details.

include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

function(_gestell_cuda_sources target result)
  get_target_property(sources ${target} SOURCES)
  get_target_property(folder ${target} SOURCE_DIR)
  set(found "")
  foreach(source IN LISTS sources)
    if(source MATCHES "\\$<")
      if(source MATCHES "\\.cu>*$")
        message(WARNING "gestell_add_report leaves out ${source} of ${target}: "
          "it cannot see through a generator expression")
      endif()
      continue()
    endif()
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${folder}" NORMALIZE)
    get_source_file_property(language "${source}"
      TARGET_DIRECTORY ${target} LANGUAGE)
    if(language STREQUAL "CUDA" OR source MATCHES "\\.(cu|CU)$")
      list(APPEND found "${source}")
    endif()
  endforeach()
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

function(_gestell_add_file_report target source report)
  cmake_path(GET source FILENAME file)
  cmake_path(GET report PARENT_PATH folder)
  # The build system remakes the object when the file's flags change. Depending
  # on compile_commands.json would redo every report for a change to any file's.
  string(REGEX REPLACE "[^A-Za-z0-9_]" "." pattern "${file}")
  set(object "$<FILTER:$<TARGET_OBJECTS:${target}>,INCLUDE,/${pattern}[.]o>")
  add_custom_command(OUTPUT "${report}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND Gestell::gestell-lower -p "${CMAKE_BINARY_DIR}" "${source}"
      -j 1 --allow-empty --format=json -o "${report}" "--depfile=${report}.d"
      ${ARGN}
    DEPENDS "${source}" "${object}" Gestell::gestell-lower
    DEPFILE "${report}.d"
    WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
    COMMENT "Analysing ${file}"
    VERBATIM)
endfunction()

function(gestell_add_report name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "ALL" "OUTPUT;FAIL_ON" "TARGETS;OPTIONS")
  if(NOT ARG_TARGETS OR ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: gestell_add_report(<name> TARGETS <target>... "
      "[ALL] [OUTPUT <file>] [FAIL_ON <kinds>] [OPTIONS <option>...])")
  endif()
  if(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "gestell_add_report needs compile_commands.json, which "
      "only the Ninja and Makefile generators write")
  endif()
  if(NOT ARG_OUTPUT)
    set(ARG_OUTPUT ${name}.json)
  endif()
  cmake_path(ABSOLUTE_PATH ARG_OUTPUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

  set(seen "")
  set(reports "")
  foreach(target IN LISTS ARG_TARGETS)
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS ON)
    _gestell_cuda_sources(${target} sources)
    foreach(source IN LISTS sources)
      if(source IN_LIST seen)
        continue()
      endif()
      cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${CMAKE_SOURCE_DIR}"
        OUTPUT_VARIABLE relative)
      string(REPLACE "../" "__/" relative "${relative}")
      set(report "${CMAKE_CURRENT_BINARY_DIR}/${name}.reports/${relative}.json")
      _gestell_add_file_report(${target} "${source}" "${report}" ${ARG_OPTIONS})
      list(APPEND seen "${source}")
      list(APPEND reports "${report}")
    endforeach()
  endforeach()
  if(NOT reports)
    message(FATAL_ERROR "gestell_add_report: no CUDA source is in ${ARG_TARGETS}")
  endif()

  # A large build has more reports than fit on a command line.
  set(list_file "${CMAKE_CURRENT_BINARY_DIR}/${name}.reports/all.rsp")
  list(JOIN reports "\"\n\"" lines)
  file(GENERATE OUTPUT "${list_file}" CONTENT "\"${lines}\"\n")
  add_custom_command(OUTPUT "${ARG_OUTPUT}"
    COMMAND Gestell::gestell-lower "@${list_file}" --allow-empty --format=json
      -o "${ARG_OUTPUT}"
    DEPENDS ${reports} "${list_file}"
    WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
    COMMENT "Merging the reports of ${name}"
    VERBATIM)

  # The gate leaves a stamp only when it passes, so a failure is shown each time.
  set(goal "${ARG_OUTPUT}")
  if(ARG_FAIL_ON)
    set(goal "${CMAKE_CURRENT_BINARY_DIR}/${name}.reports/passed")
    add_custom_command(OUTPUT "${goal}"
      COMMAND Gestell::gestell-lower "${ARG_OUTPUT}" --allow-empty
        "--fail-on=${ARG_FAIL_ON}"
      COMMAND "${CMAKE_COMMAND}" -E touch "${goal}"
      DEPENDS "${ARG_OUTPUT}"
      WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
      COMMENT "Checking the report of ${name}"
      VERBATIM)
  endif()

  set(all "")
  if(ARG_ALL)
    set(all ALL)
  endif()
  add_custom_target(${name} ${all} DEPENDS "${goal}")
  add_dependencies(${name} ${ARG_TARGETS})
  if(TARGET gestell) # Gestell is a subproject.
    add_dependencies(${name} gestell)
  endif()
endfunction()

cmake_policy(POP)
