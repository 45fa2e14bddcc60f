# shellcheck shell=bash
# Commands and flags come from --help, and ids from the database. Nothing here probes.
_hwquirk_ids() { "$1" db list "${@:2}" 2>/dev/null | cut -d' ' -f1; }

_hwquirk() {
  local program=$1 current=$2 previous=$3 command=() words=
  ((COMP_CWORD > 1)) && command=("${COMP_WORDS[1]}")
  [[ ${command[0]-} == db ]] && ((COMP_CWORD > 2)) && command+=("${COMP_WORDS[2]}")
  local help
  help=$("$program" "${command[@]}" --help 2>/dev/null)
  case $previous in
    --device) words="cpu gpu all vulkan opencl hip cuda" ;;
    --only) words="atomic compiler cpu identity kernel math pmu team timer" ;;
    --skip-if | --xfail-if) words=$(_hwquirk_ids "$program") ;;
    --needs) words=$(_hwquirk_ids "$program" --facts) ;;
    -o | --output | --manifest | --db) ;;
    --*) words=$(sed -n "s/^ *$previous .*{\(.*\)}.*/\1/p" <<<"$help" | tr , ' ') ;;
  esac
  if [[ $current == -* ]]; then
    words=$(grep -o -- '--[a-z][a-z-]*' <<<"$help")
  elif [[ $previous != -* ]]; then
    case ${command[*]-} in
      "" | db) words=$(sed -n '/^[Ss][Uu][Bb]/,$s/^  \([a-z][a-z]*\) .*/\1/p' <<<"$help") ;;
      has) words=$(_hwquirk_ids "$program") ;;
      get) words=$(_hwquirk_ids "$program" --facts) ;;
      explain) words="$(_hwquirk_ids "$program") $(_hwquirk_ids "$program" --facts)" ;;
    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _hwquirk hwquirk
