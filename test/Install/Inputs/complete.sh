#!/usr/bin/env bash
# complete.sh PREFIX LINE prints what bash offers at the end of LINE.
# shellcheck disable=SC1090
source "$1/share/bash-completion/completions/${2%% *}"
COMP_LINE=$2 COMP_POINT=${#2}
_gestell "${2%% *}"
echo "offers: ${COMPREPLY[*]}"
