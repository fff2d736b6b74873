# Gets Debian's packages into a folder, without root and without installing them.
# shellcheck shell=bash

# open_debian FOLDER SUITE [ARCHITECTURE]: makes the folder anew, with package lists of its own, and
# enters it. Sets `apt` to the options that use those.
open_debian() {
  local mirror architecture=${3:-$(dpkg --print-architecture)}
  apt=(
    -oDir::Etc::SourceList="$1/sources.list" -oDir::Etc::SourceParts="$1/parts"
    -oDir::State::Lists="$1/lists" -oDir::State::status=/dev/null -oDir::Cache="$1/cache"
    -oAPT::Architecture="$architecture" -oAPT::Architectures="$architecture" -oDebug::NoLocking=1
  )
  rm -rf "$1"
  mkdir -p "$1"/{parts,lists/partial,cache/archives/partial}
  cd "$1" || return
  # shellcheck disable=SC2016 # These are apt's variables.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
  echo "deb ${mirror:?apt knows no Debian mirror; run apt-get update} $2 main" >sources.list
  apt-get "${apt[@]}" -qq update
}

# unpack_debian ARCHIVE...: into ./unpacked, which appears only when it is whole.
unpack_debian() {
  local archive
  for archive in "$@"; do dpkg -x "$archive" partial; done
  mv partial unpacked
}
