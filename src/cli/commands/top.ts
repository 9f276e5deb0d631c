export { run } from './list.ts';
