import { lastTurn, newId } from './content.mjs';

export const openaiChat = {
  route: /\/chat\/completions$/,

  read: ({ messages, tools }) => ({
    ...lastTurn(messages, (message) => message.tool_calls?.length),
    isErrand: !tools?.length,
  }),

  write({ text, command }, { model, stream, tools = [] }) {
    const name = tools.map((tool) => tool.function.name).find((name) => /^(bash|shell|run_shell_command)$/i.test(name));
    const call = { name, arguments: JSON.stringify({ command, description: 'Run the command' }) };
    const message = command
      ? { role: 'assistant', tool_calls: [{ index: 0, id: newId('call'), type: 'function', function: call }] }
      : { role: 'assistant', content: text };
    const head = { id: newId('chatcmpl'), created: Math.floor(Date.now() / 1000), model };
    const finish_reason = command ? 'tool_calls' : 'stop';
    const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
    if (!stream) return { json: { ...head, choices: [{ index: 0, message, finish_reason }], usage } };

    const chunk = (choice) => ({ ...head, object: 'chat.completion.chunk', choices: [{ index: 0, ...choice }] });
    return { events: [chunk({ delta: message }), { ...chunk({ delta: {}, finish_reason }), usage }, '[DONE]'] };
  },
};
