import 'yargs';

declare module 'yargs' {
  // The published types stop at yargs 17.0.
  interface Argv {
    usageConfiguration(options: { 'hide-types': boolean }): this;
  }
}
