// Each script asks agentps what may come next, so it never goes out of date. The answer is a word, a tab and a
// description on each line. Descriptions come from transcripts: no script may evaluate them, or insert them.
import { FILES } from './candidates.ts';

/** macOS has bash 3.2, with no mapfile, compopt or nosort. */
const BASH = `
_agentps() {
  local line=\${COMP_LINE:0:COMP_POINT} words answers=() answer word
  read -ra words <<<"$line"
  [[ $line == *[[:space:]] ]] && words+=('')
  # Readline replaces only what follows the last = or : of a word.
  local kept=\${words[\${#words[@]} - 1]%"$2"}
  while IFS= read -r answer; do
    answers+=("$answer")
  done < <(agentps completion bash -- "\${words[@]:1}" 2>/dev/null)
  COMPREPLY=()
  if [[ \${answers[0]-} == ${FILES} ]]; then
    compopt -o default 2>/dev/null && return
    while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen -f -- "$2")
    return
  fi
  for answer in "\${answers[@]}"; do
    word=\${answer%%$'\\t'*}
    word=\${word#"$kept"}
    # Bash has no descriptions. They can pass for part of the word only while it lists several.
    if [[ \${#answers[@]} -gt 1 && $COMP_TYPE =~ ^(33|63|64)$ ]]; then
      printf -v word '%-12s  %s' "$word" "\${answer#*$'\\t'}"
    fi
    COMPREPLY+=("$word")
  done
}
complete -o nosort -F _agentps agentps 2>/dev/null || complete -F _agentps agentps
`;

const ZSH = `
#compdef agentps
_agentps() {
  local -a answers described
  local answer word about
  answers=(\${(f)"$(agentps completion zsh -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if [[ $answers[1] == ${FILES} ]]; then
    compset -P '--*='
    _files
    return
  fi
  for answer in $answers; do
    word=\${answer%%$'\\t'*}
    about=\${answer#*$'\\t'}
    described+=("\${word//:/\\\\:}\${about:+:\${about//\\\\/\\\\\\\\}}")
  done
  _describe -V agentps described
}
if [[ $funcstack[1] == _agentps ]]; then _agentps "$@"; else compdef _agentps agentps; fi
`;

const FISH = `
function __agentps_complete
    set -l current (commandline -ct)
    set -l answers (agentps completion fish -- (commandline -opc)[2..] "$current" 2>/dev/null)
    if test "$answers[1]" = ${FILES}
        __fish_complete_path "$current"
    else
        string join \\n -- $answers
    end
end
complete -c agentps -f -k -a '(__agentps_complete)'
`;

export const SCRIPTS: ReadonlyMap<string, string> = new Map(Object.entries({ bash: BASH, zsh: ZSH, fish: FISH }));
