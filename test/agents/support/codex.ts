import { MODEL_URL } from './model.ts';

const settings = (project) => `
model = "gpt-6.2-sol"
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
model_providers.mock = { name = "mock", base_url = "${MODEL_URL}/v1", env_key = "MOCK_KEY", wire_api = "responses" }
analytics.enabled = false
otel.metrics_exporter = "none"
tui = { show_tooltips = false, animations = false }
features = { apps = false, plugins = false, remote_plugin = false, daemon_updates = false }
${['', '/plain', '/quiet', '/switch'].map((dir) => `projects."${project}${dir}".trust_level = "trusted"`).join('\n')}
`;

export const CODEX = {
  command: 'codex',
  packages: ['@openai/codex@0.177.3'],
  env: { MOCK_KEY: 'made-up' },
  configure(machine, project) {
    machine.write('.codex/config.toml', settings(project));
    machine.write('.codex/app-server-daemon/settings.json', JSON.stringify({ updater: { autoUpdateEnabled: false } }));
  },
  headless: (prompt) => ['exec', '--skip-git-repo-check', prompt],
  ready: /gpt-6\.2-sol.* · /i,
  asking: 'Would you like to run',
  menu: ['/model', /Select Model/i],
  beginsAtStart: true,
  fresh: '/new',
  deletes: (id) => ['delete', '--force', id],
};
