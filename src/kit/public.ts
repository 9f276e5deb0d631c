// The types that the package exports, for those who write handlers of their own.
export type * from './index.ts';

/** What a `HANDLER` that is a function receives. */
export type Kit = typeof import('./index.ts');
