// vitest runs this before each file of unit tests, so that none can forget it.
import './surroundings.ts';
