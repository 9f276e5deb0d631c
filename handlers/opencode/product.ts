/** What differs between opencode and a fork of it that keeps the same tables and the same log. */
export interface Product {
  /** Its command, its data folder, and the name of its usual database. */
  name: string;
  /** The variable that names another database. */
  databaseVariable: string;
  /** The names of every release channel's database. */
  databaseName: RegExp;
  /** Its program, as invoked. */
  program: RegExp;
  /** The file in its state folder that is there while its background server runs. It holds a password. */
  serverFile: string;
  /** Subcommands that run no session, beside those of opencode. */
  otherCommands: readonly string[];
  /** What its terminal's title has before a session's, and what it is where there is none. */
  titlePrefix: string;
  untitled: string;
}
