import { MODEL_URL } from './model.ts';

export const CLAUDE = {
  command: 'claude',
  packages: ['@anthropic-ai/claude-code@2.1.358'],
  env: {
    ANTHROPIC_BASE_URL: MODEL_URL,
    ANTHROPIC_AUTH_TOKEN: 'made-up',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
    DISABLE_AUTOUPDATER: '1',
  },
  configure(machine, project) {
    const projects = { [project]: { hasTrustDialogAccepted: true } };
    machine.write('.claude.json', JSON.stringify({ hasCompletedOnboarding: true, theme: 'dark', projects }));
    // Auto mode needs a real model to judge tool calls.
    machine.write('.claude/settings.json', JSON.stringify({ permissions: { disableAutoMode: 'disable' } }));
  },
  headless: (prompt) => ['-p', prompt],
  ready: /for shortcuts|manual mode/,
  asking: 'Do you want to proceed?',
  beginsAtStart: true,
  menu: ['/model', 'Select model'],
  fresh: '/clear',
};
