#!/usr/bin/env bash
# Stands at ./PROGRAM in a shell line. It runs the program and notes how that ended, since a
# pipeline hides it. `notes` and `program` are set above this comment.
: "${notes:?}" "${program:?}"
unset BASH_ENV
: >&2 || exec 2>/dev/null
# Bash reports a death by signal on its own stderr, which tells that from an exit status over 128.
{
    (exec -a "${name:-$program}" "${program[@]}" "$@" 2>&3 3>&-)
    status=$?
} 3>&2 2>"$notes/report.$$"
if [[ -s $notes/report.$$ ]] && ((status > 128)); then
    echo "signal $((status - 128))" >>"$notes/endings"
    kill -n $((status - 128)) $$
elif ((status != 0)); then
    echo "exit $status" >>"$notes/endings"
fi
exit "$status"
