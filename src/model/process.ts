// A running process, as handlers and the core see it.

/** Looks up one variable of an environment. An empty value counts as unset. */
export type Environment = (name: string) => string | undefined;

/** A running process. The methods ask the system when called, and give nothing where that is not allowed. */
export interface Process {
  readonly pid: number;
  readonly parentPid: number;
  readonly groupId: number;
  /** Clock ticks from boot to its start. With the PID, this is its identity. */
  readonly startTicks: number;
  /** Epoch milliseconds, good to about 20. */
  readonly started: number;
  /**
   * True where there is no /proc. `started` is then up to two seconds early, `startTicks` follows from it, `argv` is
   * split at every space, and `env` gives nothing.
   */
  readonly isRough?: boolean;
  readonly state: string;
  readonly name: string;
  readonly argv: readonly string[];
  /** The device number of its controlling terminal, if it has one. */
  readonly terminal: number | null;
  /** Whether its terminal's keyboard and title are its own at the moment. */
  readonly foreground: boolean;
  uid(): number | null;
  rssBytes(): number;
  executable(): string | null;
  cwd(): string | null;
  env: Environment;
  openFiles(): readonly string[];
  /** When its terminal was last read from and written to, as `w` tells idle time. */
  terminalUse(): { input: number; output: number } | null;
}

const BUSIEST_FIRST = ['R', 'D', 'S', 'T', 'Z'];
const SAME_AS: Readonly<Record<string, string>> = { t: 'T', I: 'S', X: 'Z' };

export function busiestState(processes: readonly Process[]): string | null {
  const states = new Set(processes.map(({ state }) => SAME_AS[state] ?? state));
  return BUSIEST_FIRST.find((state) => states.has(state)) ?? null;
}

export function identityOf({ pid, startTicks }: Process): string {
  return `${pid}:${startTicks}`;
}
