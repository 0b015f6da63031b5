#!/bin/sh
# Sayso gives this to a link's ssh as its SHELL. ssh runs a ProxyJump or a ProxyCommand as
# `$SHELL -c 'exec PROGRAM ...'`. If that program is ssh too, it gets the link's options.
# It loses `-q`, which would hide a failed login.
if [ $# = 2 ] && [ "${2#exec }" != "$2" ]; then
  line=${2#exec }
  program=${line%%[[:space:]]*}
  case $program in
    ssh | */ssh)
      rest=${line#"$program"}
      # With `-W` there is no remote command, whose `-q` could mean something else.
      case $rest in
        *' -W'* | *' -qW'*) rest=$(printf '%s\n' "$rest" | sed -e 's/ -q / /; s/ -q$//; s/ -q\([A-Za-z]\)/ -\1/') ;;
      esac
      set -- "$1" "exec $program $SAYSO_SSH_OPTIONS$rest"
      ;;
  esac
fi
exec "$SAYSO_SSH_SHELL" "$@"
