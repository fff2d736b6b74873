# Gets Kokkos and Kokkos Kernels 3.4.01 from Debian's source package of Trilinos, without root.

set(INFALL_TRILINOS_ARCHIVE "" CACHE FILEPATH "A copy of trilinos_13.2.0.orig.tar.gz. Empty: ask apt")
set(infall_kokkos_patch ${CMAKE_CURRENT_LIST_DIR}/kokkos-3.4.patch)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${infall_kokkos_patch})

# Runs a command in `folder`, and shows its output only if it fails.
function(infall_run folder)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${folder} RESULT_VARIABLE status
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0)
    list(JOIN ARGN " " command)
    message(NOTICE "${output}")
    message(FATAL_ERROR "This command failed (${status}): ${command}")
  endif()
endfunction()

# Asks the system's own mirrors, through package lists private to `folder`.
function(infall_download_trilinos folder)
  find_program(INFALL_APT_GET apt-get)
  if(NOT INFALL_APT_GET)
    message(FATAL_ERROR "Kokkos was not found, and there is no apt-get to fetch it. Install Kokkos "
      "and Kokkos Kernels 4 or 5 and name them in CMAKE_PREFIX_PATH, or set INFALL_TRILINOS_ARCHIVE.")
  endif()
  # With no release information asked for, this works before the system's first `apt-get update`.
  execute_process(
    COMMAND ${INFALL_APT_GET} indextargets --no-release-info --format "$(REPO_URI) $(RELEASE)"
            "Created-By: Packages"
    OUTPUT_VARIABLE repositories COMMAND_ERROR_IS_FATAL ANY)
  cmake_host_system_information(RESULT release QUERY DISTRIB_VERSION_CODENAME)
  string(REPLACE "\n" ";" repositories "${repositories}")
  list(FILTER repositories INCLUDE REGEX " (${release}|stable|oldstable)$")
  list(REMOVE_DUPLICATES repositories)
  list(TRANSFORM repositories REPLACE "(.+)" "deb-src \\1 main\n")
  file(WRITE ${folder}/sources.list ${repositories})
  file(MAKE_DIRECTORY ${folder}/parts ${folder}/lists/partial ${folder}/cache)

  set(apt ${INFALL_APT_GET} -oDir::Etc::SourceList=${folder}/sources.list
          -oDir::Etc::SourceParts=${folder}/parts -oDir::State::Lists=${folder}/lists
          -oDir::Cache=${folder}/cache -oAcquire::Retries=3)
  message(STATUS "Infall: downloading the source package trilinos (166 MB)")
  # Another vendor's repository for this release may have no sources, so only the download must work.
  execute_process(COMMAND ${apt} update OUTPUT_QUIET)
  infall_run(${folder} ${apt} source --download-only trilinos)
endfunction()

# Sets `result` to a folder in the cache that holds kokkos/, patched, and kokkos-kernels/.
function(infall_get_kokkos_source result)
  file(SHA256 ${infall_kokkos_patch} patch_hash)
  string(SUBSTRING ${patch_hash} 0 12 patch_hash)
  set(source ${INFALL_CACHE_DIR}/source-${patch_hash})
  set(${result} ${source} PARENT_SCOPE)
  file(LOCK ${source}.lock GUARD FUNCTION)
  if(EXISTS ${source})
    return()
  endif()

  set(work ${source}.partial)
  file(REMOVE_RECURSE ${work})
  file(MAKE_DIRECTORY ${work})
  set(archive ${INFALL_TRILINOS_ARCHIVE})
  if(NOT archive)
    infall_download_trilinos(${work})
    set(archive ${work}/trilinos_13.2.0.orig.tar.gz)
  endif()
  if(EXISTS ${archive})
    file(SHA256 ${archive} archive_hash)
  endif()
  if(NOT archive_hash STREQUAL "0ddb47784ba7b8a6b9a07a4822b33be508feb4ccd54301b2a5d10c9e54524b90")
    message(FATAL_ERROR "${archive} is missing, or is not the Trilinos 13.2.0 of Debian 12 and 13. "
      "Install Kokkos and Kokkos Kernels 4 or 5 and name them in CMAKE_PREFIX_PATH.")
  endif()

  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${work}/unpacked
       PATTERNS "*/packages/kokkos/*" "*/packages/kokkos-kernels/*")
  file(GLOB packages ${work}/unpacked/*/packages)
  infall_run(${packages}/kokkos patch -p1 -i ${infall_kokkos_patch})
  file(RENAME ${packages} ${source})
  file(REMOVE_RECURSE ${work})
endfunction()
