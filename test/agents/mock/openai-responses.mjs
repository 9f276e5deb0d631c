import { lastTurn, newId } from './content.mjs';

const wantsTitle = (request) => Boolean(request.text?.format?.schema?.properties?.title);

/** Codex reaches its tools through a script, and asks the user only when a command has to leave its sandbox. */
function shellCall(cmd) {
  const options = { cmd, sandbox_permissions: 'require_escalated', justification: 'May I run this?' };
  return { name: 'exec', input: `text(await tools.exec_command(${JSON.stringify(options)}));` };
}

/** A tool takes either text or arguments. */
function toolCall({ input, ...tool }) {
  const call = { ...tool, call_id: newId('call') };
  return typeof input === 'string'
    ? { ...call, type: 'custom_tool_call', id: newId('ctc'), input }
    : { ...call, type: 'function_call', id: newId('fc'), arguments: JSON.stringify(input) };
}

function message(text) {
  const content = [{ type: 'output_text', text }];
  return { type: 'message', id: newId('msg'), role: 'assistant', phase: 'final_answer', content };
}

/** A sub-agent's task comes as a message from its parent. */
function withTaskAsPrompt(item) {
  const task = item.type === 'agent_message' && item.content.find((part) => part.encrypted_content);
  return task ? { role: 'user', content: task.encrypted_content } : item;
}

export const openaiResponses = {
  route: /\/responses$/,

  read: (request) => ({
    ...lastTurn(request.input.map(withTaskAsPrompt), ({ type }) => type?.endsWith('_call')),
    isErrand: wantsTitle(request),
  }),

  write({ text, command, tools = command && [shellCall(command)] }, request) {
    const output = tools?.map(toolCall) ?? [message(wantsTitle(request) ? JSON.stringify({ title: text }) : text)];
    const head = { id: newId('resp'), model: request.model };
    const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
    const events = [
      { type: 'response.created', response: { ...head, status: 'in_progress', output: [] } },
      ...output.flatMap((item, output_index) => [
        { type: 'response.output_item.added', output_index, item },
        { type: 'response.output_item.done', output_index, item },
      ]),
      { type: 'response.completed', response: { ...head, status: 'completed', output, usage } },
    ];
    return { events };
  },
};
