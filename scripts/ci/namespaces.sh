#!/bin/sh
# Gets both layers of bubblewrap working on a disposable CI machine. Where they work already, nothing is changed.
set -u

layer="bwrap --unshare-pid --dev-bind / / --proc /proc"
works() { $layer --unshare-net $layer --unshare-ipc --cap-drop ALL true 2>/dev/null; }

if ! command -v bwrap >/dev/null; then
  sudo -n apt-get -qq update && sudo -n apt-get -qq install -y bubblewrap
fi
# Since 23.10, Ubuntu's AppArmor keeps unprivileged programs from using a user namespace.
works || sudo -n sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
# Later releases load a profile that gives bubblewrap one layer and denies it a second, whatever that setting is.
works || sudo -n apparmor_parser -R /etc/apparmor.d/bwrap-userns-restrict
works || echo "::warning title=assay is not fully isolated::Two layers of bubblewrap do not work on this machine, so hosts may reach its files or network. 'assay doctor' gives the cause."
