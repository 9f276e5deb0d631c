import { lastTurn } from './content.mjs';

export const gemini = {
  route: /:(streamG|g)enerateContent$/,

  read: ({ contents, tools = [] }) => ({
    ...lastTurn(contents, ({ parts }) => parts.some((part) => part.functionCall)),
    isErrand: !tools.some((tool) => tool.functionDeclarations?.length),
  }),

  /** A scripted reply may give the size of its request as `input`. */
  write(
    { text, input: size = 100, command, tools = command && [{ name: 'run_shell_command', input: { command } }] },
    request,
    path,
  ) {
    const wantsSummary = JSON.stringify(request.systemInstruction ?? '').includes('<state_snapshot>');
    const said = wantsSummary ? `<state_snapshot>${text}</state_snapshot>` : text;
    const parts = tools?.map(({ name, input }) => ({ functionCall: { name, args: input } })) ?? [{ text: said }];
    const reply = {
      candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP', index: 0 }],
      usageMetadata: { promptTokenCount: size, candidatesTokenCount: 10, totalTokenCount: size + 10 },
    };
    return path.endsWith(':generateContent') ? { json: reply } : { events: [reply] };
  },
};
