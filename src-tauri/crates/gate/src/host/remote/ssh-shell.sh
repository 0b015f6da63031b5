#!/bin/sh
# Sayso gives this to a link's ssh as its SHELL. ssh runs a ProxyJump or a ProxyCommand as
# `$SHELL -c 'exec PROGRAM ...'`. If that program is ssh too, it gets the link's options.
if [ $# = 2 ] && [ "${2#exec }" != "$2" ]; then
  line=${2#exec }
  program=${line%%[[:space:]]*}
  case $program in
    ssh | */ssh) set -- "$1" "exec $program $SAYSO_SSH_OPTIONS${line#"$program"}" ;;
  esac
fi
exec "$SAYSO_SSH_SHELL" "$@"
