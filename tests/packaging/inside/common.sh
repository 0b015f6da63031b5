# What the checks share. They run inside the fresh root, as the user `tester`.

apt_install() {
  sudo DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "$@" >/dev/null
}

fail() {
  echo "error: $1" >&2
  exit 1
}

# `has_files PATTERN...` reads a package's list of files, and wants its manual, its completions and each PATTERN in /usr/share.
has_files() {
  local files wanted path
  files=$(cat)
  for wanted in "$@" 'man/man1/sayso\.1\.gz' 'bash-completion/completions/sayso' 'zsh/.*/_sayso' 'fish/vendor_completions\.d/sayso\.fish'; do
    path=$(grep -m 1 -x "/usr/share/$wanted" <<<"$files") && [ -s "$path" ] && [ -r "$path" ] ||
      fail "the package has no readable /usr/share/$wanted"
  done
}

# `main_job FOLDER [UPGRADE]` drives the binaries in FOLDER through their real windows.
main_job() {
  apt_install git webkit2gtk-driver xvfb openbox xdotool x11-utils dbus libglib2.0-bin
  SAYSO_BIN_DIR=$1 SAYSO_UPGRADE=${2-} node --test --test-reporter=spec /opt/given/tests/packaging/installed.test.js
}

sudo apt-get -qq update
