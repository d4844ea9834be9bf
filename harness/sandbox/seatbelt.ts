import { existsSync, realpathSync } from "node:fs";
import type { Mounts } from "./namespaces.js";
import { findProgram } from "./processes.js";

// Of two rules that match, the later one wins. Nothing here reaches the keychain, the user's preferences, the
// clipboard, Launch Services, Apple Events or the name server, each of which would act outside the sandbox.
const BASE = String.raw`(version 1)
(deny default)

; The default does not cover a look at another process's environment, or the two fcntls that change a file that is
; open for reading.
(deny process-info*)
(deny system-fcntl (fcntl-command 80 110))
(allow process-fork process-exec)
(allow signal process-info* (target self) (target same-sandbox))

; Facts of the machine. All of kern. would include the arguments of other processes.
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "net.routetable.")
  (sysctl-name-prefix "kern.os") (sysctl-name-prefix "kern.max") (sysctl-name-prefix "kern.proc.pid.")
  (sysctl-name-prefix "sysctl.proc_")
  (sysctl-name "kern.argmax" "kern.boottime" "kern.hostname" "kern.ngroups" "kern.secure_kernel" "kern.usrstack64"
    "kern.version" "machdep.ptrauth_enabled" "vm.loadavg"))
(allow ipc-posix-sem)
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
; The names of users, and the watching of files.
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.FSEvents"))

; The system, Homebrew and the developer tools. All of /System would include the user's disk, in /System/Volumes/Data.
(allow file-read* file-map-executable
  (subpath "/usr") (subpath "/bin") (subpath "/sbin") (subpath "/opt/homebrew") (subpath "/nix/store")
  (subpath "/System/Library") (subpath "/System/Cryptexes") (subpath "/System/Volumes/Preboot/Cryptexes")
  (subpath "/Library/Apple") (subpath "/Library/Developer") (regex #"^/Applications/Xcode[^/]*\.app(/|$)")
  (literal "/Library/Preferences/com.apple.dt.Xcode.plist")
  (subpath "/private/etc") (subpath "/private/var/select") (subpath "/private/var/db/timezone")
  (subpath "/private/var/db/dyld") (literal "/"))
(deny file-read* (subpath "/usr/local/var") (subpath "/opt/homebrew/var") (subpath "/private/etc/opencode"))
; A rule applies to a real path, so each link and folder on the way to one must be seen.
(allow file-read-metadata (vnode-type SYMLINK) (vnode-type DIRECTORY) (subpath "/dev"))

(allow file-read* (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/autofs_nowait"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
; Only the terminals that it opens itself have the extension. The user's own do not.
(allow pseudo-tty)
(allow file-read* file-write* file-ioctl
  (literal "/dev/ptmx") (literal "/dev/tty")
  (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
(allow file-ioctl (regex #"^/dev/ttys[0-9]+$"))
(allow system-socket (socket-domain AF_UNIX))`;

/** The command that confines a program on macOS: to the system, the mounts, and these ports of loopback. */
export function seatbelt({ readable, writable }: Mounts, ports: number[]): string[] {
  // A path is a parameter and never a part of the profile, so no character in it needs an escape.
  const paths = [...new Set([...writable, ...readable].filter(existsSync).map((path) => realpathSync.native(path)))];
  const own = writable.map((path) => paths.indexOf(realpathSync.native(path)));
  const profile = [BASE, ...paths.map((_, index) => allowReading(index)), ...own.map(allowWriting), allowPorts(ports)];
  // Elsewhere it is a stand-in, which ASSAY_ISOLATION asks for.
  const program = process.platform === "darwin" ? "/usr/bin/sandbox-exec" : findProgram("sandbox-exec");
  const parameters = paths.flatMap((path, index) => ["-D", `PATH_${index}=${path}`]);
  return [program ?? "sandbox-exec", "-p", profile.join("\n"), ...parameters, "--"];
}

// Bun opens every folder above a module, and gives up at one that it may not list.
const allowReading = (index: number): string => `
(allow file-read* file-map-executable (subpath (param "PATH_${index}")))
(allow file-read-data (require-all (vnode-type DIRECTORY) (path-ancestors (param "PATH_${index}"))))`;

// A link in the folder's place would lead the next launch anywhere.
const allowWriting = (index: number): string => `
(allow file-write* (subpath (param "PATH_${index}")))
(deny file-write-unlink (literal (param "PATH_${index}")))
(allow network-bind network-inbound (local unix-socket (subpath (param "PATH_${index}"))))
(allow network-outbound (remote unix-socket (subpath (param "PATH_${index}"))))`;

// "localhost" would refuse the listeners that serve both IPv4 and IPv6. An outbound rule must name the remote end.
function allowPorts(ports: number[]): string {
  if (ports.length === 0) return "";
  const outbound = ports.map((port) => `(allow network-outbound (remote tcp "localhost:${port}"))`);
  return ['(allow network-bind network-inbound (local ip "*:*"))', ...outbound].join("\n");
}
