// The fixed part of each shell's completion script.
//
// Each walks the words typed so far to a place, and asks `_assay_at` what to offer there. That function's cases replace
// `@CASES@`, and it fails for a place that it does not know.
#pragma once

#include <string_view>

namespace assay {

// Job names are only ever compared and quoted. `compgen -W` would expand them.
inline constexpr std::string_view bash_completion =
    R"sh(# Completion of assay for bash. Load it with: source <(assay completions bash)
_assay_at() {
  case $1 in
@CASES@    *) return 1 ;;
  esac
}

_assay() {
  local line=${COMP_LINE:0:COMP_POINT} place=assay word
  local -a words offer candidates=()
  COMPREPLY=()

  # COMP_WORDS is cut at ':', '=' and '@', which job names hold.
  # shellcheck disable=SC2162
  read -a words <<<"$line"
  [[ $line == *[^\\]' ' ]] && words+=('')
  local current=${words[-1]#[\"\']} previous=${words[-2]}
  if [[ $current == --*=* ]]; then
    previous=${current%%=*} current=${current#*=}
  fi

  for word in "${words[@]:1:${#words[@]}-2}"; do
    [[ $word == -- ]] && compopt -o default && return
    [[ $word != -* ]] && _assay_at "$place $word" && place+=" $word"
  done
  if [[ $previous == -?* ]] && _assay_at "$place $previous"; then :
  elif [[ $current == -* ]]; then _assay_at "$place -"
  else _assay_at "$place"
  fi

  case ${offer[0]} in
    words) candidates=("${offer[@]:1}") ;;
    jobs) mapfile -t candidates < <("${1/#\~/$HOME}" list --names 2>/dev/null) ;;
    refs) mapfile -t candidates < <(git for-each-ref --format='%(refname:short)' 2>/dev/null) ;;
    files) compopt -o default ;;
  esac

  local kept=${current%"${2//\\/}"}
  for word in "${candidates[@]}"; do
    [[ $word == "$current"* ]] || continue
    word=${word#"$kept"}
    [[ ${words[-1]} == [\"\']* ]] || printf -v word %q "$word"
    COMPREPLY+=("$word")
  done
}

complete -F _assay assay
)sh";

inline constexpr std::string_view zsh_completion = R"sh(#compdef assay
# Completion of assay for zsh. Save it as _assay in your fpath, or load it with: source <(assay completions zsh)
_assay_at() {
  case $1 in
@CASES@    *) return 1 ;;
  esac
}

_assay() {
  local place=assay previous=${words[CURRENT-1]} word
  local -a offer candidates expl

  if [[ $PREFIX == --*=* ]]; then
    previous=${PREFIX%%=*}
    compset -P 1 '*='
  fi

  for word in "${(@)words[2,CURRENT-1]}"; do
    [[ $word == -- ]] && { _files; return }
    [[ $word != -* ]] && _assay_at "$place $word" && place+=" $word"
  done
  if [[ $previous == -?* ]] && _assay_at "$place $previous"; then :
  elif [[ $PREFIX == -* ]]; then _assay_at "$place -"
  else _assay_at "$place"
  fi

  case ${offer[1]} in
    words) shift offer; _describe value offer; return ;;
    files) _files; return ;;
    jobs) candidates=(${(f)"$(${(Q)${~words[1]}} list --names 2>/dev/null)"}) ;;
    refs) candidates=(${(f)"$(git for-each-ref --format='%(refname:short)' 2>/dev/null)"}) ;;
  esac
  _wanted values expl ${offer[1]} compadd -a candidates
}

if [[ ${zsh_eval_context[-1]} == loadautofunc ]]; then
  _assay "$@"
else
  compdef _assay assay
fi
)sh";

inline constexpr std::string_view fish_completion =
    R"sh(# Completion of assay for fish. Load it with: assay completions fish | source
function _assay_at
    switch $argv[1]
@CASES@        case '*'
            return 1
    end
end

function _assay
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l previous $words[-1]
    set -l place assay
    set -l kept ''

    if string match -q -- '--*=*' "$current"
        set previous (string split -m1 = -- $current)[1]
        set kept "$previous="
        set current (string split -m1 = -- $current)[2]
    end

    for word in $words[2..-1]
        if not string match -q -- '-*' $word; and _assay_at "$place $word" >/dev/null
            set place "$place $word"
        end
    end
    if string match -qr -- '^-.' $previous; and _assay_at "$place $previous" >/dev/null
        set place "$place $previous"
    else if string match -q -- '-*' "$current"
        set place "$place -"
    end

    set -l offer (_assay_at $place)
    contains -- -- $words; and set offer files
    set -l candidates
    switch $offer[1]
        case words
            set candidates $offer[2..-1]
        case jobs
            set candidates ($words[1] list --names 2>/dev/null)
        case refs
            set candidates (git for-each-ref --format='%(refname:short)' 2>/dev/null)
        case files
            set candidates (__fish_complete_path "$current")
    end
    string join \n -- $kept$candidates
end

complete -c assay -f -a '(_assay)'
)sh";

}  // namespace assay
