// The one door to the handlers.
export { BUILT_IN_HANDLERS } from '../../handlers/index.ts';
