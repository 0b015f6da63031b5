# The only programs that a generated line can reach. Each records its call. Every judge reads this file.

# A record is the folder, the search path, the input and the words. It must be written in one piece, and
# bash would flush at a newline.
if [ -n "${BASH_VERSION-}${ZSH_VERSION-}" ]; then
  _newline='
' _escaped=$(printf '\036')
  eval '_write() { printf "%s\\037" "${@//$_newline/$_escaped}" >>"$_control/calls"; }'
else
  _write() { printf '%s\037' "$@" >>"$_control/calls"; }
fi
_begin=$(printf '\034') _end=$(printf '\035') _calls=0 _turns=0 _input=

_record() {
  _write "$_begin$PWD" "${PATH-}" "$_input" "$@" "$_end"
  _input= _calls=$((_calls + 1))
  [ "$_calls" -lt 200 ] || exit
}

_read_input() {
  _row=
  while IFS= read -r _row; do _input="$_input$_row
"; done
  _input="$_input$_row"
  # A program's own file may hold the marks of a record.
  case $_input in *"$_begin"* | *"$_end"*) _input= ;; esac
}

a() { _record a "$@"; echo 'o p'; }
b() { _record b "$@"; }
n() { _record n "$@"; return 1; }
t() { _record t "$@"; _turns=$((_turns + 1)); [ "$_turns" -le 3 ]; }
p() { _record p "$@"; echo 'path[$(m)]'; }
i() { _read_input; _record i "$@"; }
cat() { _read_input; printf %s "$_input"; _input=; _record cat "$@"; }

# Any other name ends up here. dash has no such hook, so its complaints are read instead.
command_not_found_handle() { _record "$@"; return 127; }
command_not_found_handler() { _record "$@"; return 127; }

# zsh gives a lone `<file` to a pager, which is `cat` where there is no terminal.
READNULLCMD=cat
