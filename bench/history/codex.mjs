import { boilerplate, hex, toolOutput, uuid4, uuid7, word } from './random.mjs';

const model = 'gpt-5.5';

export function codex({ cwd, clock, converse, bill, preamble }) {
  const [id, started] = [uuid7(clock.now), clock.tick()];
  const lines = [];
  const add = (type, payload) => lines.push({ timestamp: clock.tick(), ordinal: lines.length, type, payload });
  const item = (fields) => add('event_msg', { type: 'item_completed', thread_id: id, item: fields });
  const message = (role, type, text) => add('response_item', { type: 'message', role, content: [{ type, text }] });
  const total = {};
  const respond = () => {
    const { input, output, cache_read } = bill(false);
    const usage = {
      input_tokens: input + cache_read,
      cached_input_tokens: cache_read,
      output_tokens: output,
      reasoning_output_tokens: output >> 2,
      total_tokens: input + cache_read + output,
    };
    for (const key in usage) total[key] = (total[key] ?? 0) + usage[key];
    add('token_usage_record', { thread_id: id, session_id: id, response_id: `resp_${hex(24)}`, model, usage });
    const info = { total_token_usage: { ...total }, last_token_usage: usage, model_context_window: 272_000 };
    add('event_msg', { type: 'token_count', info });
  };

  const client = { originator: 'codex-tui', cli_version: '0.177.3', source: 'cli' };
  const rest = {
    base_instructions: { text: boilerplate(22_000 * preamble) },
    history_mode: 'paginated',
    git: { branch: 'main' },
  };
  add('session_meta', { session_id: id, id, timestamp: started, cwd, ...client, ...rest });
  for (const [turn, { prompt, calls, reply }] of converse(id).entries()) {
    const turn_id = uuid7(clock.now);
    add('event_msg', { type: 'task_started', turn_id });
    if (turn === 0) {
      message('developer', 'input_text', boilerplate(65_000 * preamble));
      message('user', 'input_text', `<environment_context>\n  <cwd>${cwd}</cwd>\n</environment_context>`);
    }
    add('turn_context', {
      turn_id,
      cwd,
      approval_policy: 'on-request',
      sandbox_policy: { type: 'workspace-write' },
      model,
    });
    message('user', 'input_text', prompt);
    item({ type: 'UserMessage', id: uuid4(), content: [{ type: 'text', text: prompt }] });
    for (let call = 0; call < calls; call++) {
      const [call_id, cmd, output] = [`call_${hex(24)}`, `rg ${word()}`, toolOutput()];
      add('response_item', {
        type: 'function_call',
        name: 'exec_command',
        arguments: JSON.stringify({ cmd }),
        call_id,
      });
      respond();
      item({
        type: 'CommandExecution',
        id: call_id,
        command: ['/bin/bash', '-lc', cmd],
        aggregated_output: output,
        exit_code: 0,
      });
      add('response_item', { type: 'function_call_output', call_id, output });
    }
    item({ type: 'AgentMessage', id: `msg_${hex(24)}`, content: [{ type: 'Text', text: reply }] });
    message('assistant', 'output_text', reply);
    respond();
    add('event_msg', { type: 'task_complete', turn_id, last_agent_message: reply });
  }
  const name = `rollout-${started.slice(0, 19).replaceAll(':', '-')}-${id}.jsonl`;
  return { id, path: `.codex/sessions/${started.slice(0, 10).replaceAll('-', '/')}/${name}`, lines };
}
