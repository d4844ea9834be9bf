import { quote } from "shlex";
import { COLLECTOR } from "./collector.js";

const DEFAULTS = Object.entries(COLLECTOR).map(([name, value]) => `${name}="\${${name}-${value}}"`);

/**
 * The `bd` that a host finds on its PATH. It reports its arguments over a loopback connection, runs the real bd if
 * told to, and prints what it is sent back. It is bash because it runs for every call, and Node takes several times
 * as long to start. Its children share its connection, which so closes only when the whole process group is gone.
 */
export const wrapperScript = (bd: string, port: number, token: string): string => `#!/bin/bash -p
_port=/dev/tcp/127.0.0.1/${port}

for _signal in HUP INT TERM; do
  trap "{ kill -$_signal \\$(jobs -p); wait; } 2>/dev/null; trap - $_signal; kill -$_signal $$" $_signal
done

# Waits for the last child. If a signal ended it, the same one ends this script.
follow() {
  wait $!
  _exit=$?
  if ((_exit > 128)); then kill -$((_exit - 128)) $$; fi
} 2>/dev/null

_env=()
for _name in \${!BD_@} \${!BEADS_@}; do _env+=("$_name=\${!_name}"); done
kill -0 -- -$$ 2>/dev/null && _group=own || _group=shared
cd -P . && exec 3<>$_port || exit 127
printf '%s\\0' ${token} call "$PWD" $_group \${#_env[@]} "\${_env[@]}" $# "$@" >&3
read -r _call <&3 || exit 127

if [ "$_call" != shim ]; then
  (
    trap - INT
    printf '%s\\0' ${token} stdout "$_call"
    printf '%s\\0' ${token} stderr "$_call" >&2
    ${DEFAULTS.join(" ")} exec ${quote(bd)} "$@"
  ) <&0 >$_port 2>$_port &
  follow
  printf '%s\\0' $_exit >&3
fi

(
  trap - INT
  LC_ALL=C
  read -r _exit <&3 && IFS= read -r -d '' _stderr <&3 || exit 127
  printf %s "$_stderr" >&2
  command -p cat <&3
  exit $_exit
) &
follow
exit $_exit
`;
