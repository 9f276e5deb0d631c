// Without true colour, as under Node 20 in tmux, Gemini draws its input box with no lines around it.
import { useDesk } from '../support/desk.ts';
import { GEMINI } from '../support/gemini.ts';
import { typing } from '../support/typing.ts';

typing(useDesk({ ...GEMINI, env: { ...GEMINI.env, FORCE_COLOR: '2' } }));
