# What the checks share. They run inside the fresh root, as the user `tester`.

apt_install() {
  sudo DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "$@" >/dev/null
}

# `main_job FOLDER [UPGRADE]` drives the binaries in FOLDER through their real windows.
main_job() {
  apt_install git webkit2gtk-driver xvfb openbox xdotool x11-utils dbus libglib2.0-bin
  SAYSO_BIN_DIR=$1 SAYSO_UPGRADE=${2-} node --test --test-reporter=spec /opt/given/tests/packaging/installed.test.js
}

sudo apt-get -qq update
