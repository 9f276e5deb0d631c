// Whatever a tool starts inherits the session's id, and some of that has a life of its own.

import type { Process } from '../../model/process.ts';
import { platform } from '../../platform/index.ts';
import type { ProcessTable } from '../../platform/process-table.ts';
import { ownUid } from '../../platform/users.ts';

const MULTIPLEXER = /^(tmux\b|screen(-[\d.]+)?$|zellij|dtach|abduco|mosh-server)/i;
const EDITOR = /^([gn]?vim?|emacs.*|nano|hx|kak|code(-\w+)?|codium|cursor|zed(-editor)?)$/;
/** Started by their first user, and then shared by all. */
const SHARED_SERVICE =
  /^(ssh|sshd.*|ssh-agent|gpg-agent|dirmngr|keyboxd|dbus-.*|gnome-keyring.*|dockerd|containerd.*|rootlesskit|podman.*|conmon|catatonit|adb|watchman|X(org|vfb|vnc|wayland))$/;
/** Editors that run under an interpreter's name. */
const EDITOR_SERVER = /\/(\.(vscode|cursor)-server|code-server)\b/;

export function isMultiplexer({ name }: Process): boolean {
  return MULTIPLEXER.test(name);
}

export function isOurs(process: Process, table: ProcessTable): boolean {
  return process.uid() === ownUid() && platform.traitsOf(process).pidNamespace() === table.pidNamespace;
}

/** Whether a person may be using it, or other programs rely on it. */
export function standsAlone(process: Process, table: ProcessTable): boolean {
  const { name, argv, pid } = process;
  // A browser that a tool drives loads the same libraries as one with windows.
  const isHeadless = [process, ...table.ancestors(pid)].some((own) =>
    own.argv.some((arg) => /(^| )--headless\b/.test(arg)),
  );
  return (
    isMultiplexer(process) ||
    EDITOR.test(name) ||
    SHARED_SERVICE.test(name) ||
    argv.slice(0, 2).some((arg) => EDITOR_SERVER.test(arg)) ||
    process.foreground ||
    process.env('SYSTEMD_EXEC_PID') === String(pid) ||
    platform.traitsOf(process).providesTerminal() ||
    (!isHeadless && platform.traitsOf(process).mayHaveWindows())
  );
}

/** The programs that take in orphans. Under any other parent, a process is still somebody's. */
export function isReaper(parent: Process | undefined): boolean {
  return (
    parent !== undefined &&
    (parent.pid === 1 || /^(systemd|init|tini|dumb-init|docker-init|Relay\(\d+\))$/.test(parent.name))
  );
}
