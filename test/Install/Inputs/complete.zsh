# complete.zsh PREFIX LINE types LINE and a tab into a real zsh, and prints the result.
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1}/share/zsh/site-functions \$fpath); autoload compinit; compinit -u -D"
zpty -w shell 'show() { print -r "line: $BUFFER" "END"OF >&2; BUFFER=exit; zle accept-line }; zle -N show; bindkey "^G" show; echo RE""ADY'
zpty -r shell seen '*READY*'
zpty -wn shell "$2"$'\t\a'
zpty -r shell seen '*ENDOF*'
zpty -d shell
print -r -- "line: ${seen##*line: }"
