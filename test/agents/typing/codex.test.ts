import { typingIntoCodex } from '../support/codex-typing.ts';

typingIntoCodex('codex');
