#!/bin/sh
# Gets bubblewrap working on a disposable CI machine. Where it works already, nothing is changed.
set -u

works() { bwrap --unshare-all --ro-bind / / true 2>/dev/null; }

if ! command -v bwrap >/dev/null; then
  sudo -n apt-get -qq update && sudo -n apt-get -qq install -y bubblewrap
fi
# Since 23.10, Ubuntu's AppArmor keeps unprivileged programs from using a user namespace.
works || sudo -n sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
works || echo "::warning::Namespaces do not work on this machine, so assay will run hosts as plain processes."
