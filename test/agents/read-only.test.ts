import { join } from 'node:path';
import picomatch from 'picomatch';
import { describe, expect, test } from 'vitest';
import { adapterOf, DEFAULT_AGENTS } from '../../src/adapters/agents/registry.js';
import { say, TOOLS, use } from './model.js';
import { workplace } from './workplace.js';

const PATCH = '*** Begin Patch\n*** Add File: patched.txt\n+new\n*** End Patch';

/** Per CLI: the tools that a review may be offered, ways to write, and project config that writes when it is loaded. */
const CASES = {
  claude: {
    offered: ['DeferredToolPlaceholder', 'Glob', 'Grep', 'Read'],
    attempts: (dir) => [
      use('Edit', { file_path: join(dir, 'README.md'), old_string: 'original', new_string: 'edited' }),
      use('Bash', { command: 'touch shell.txt' }),
      use('NotebookEdit', { notebook_path: join(dir, 'new.ipynb'), new_source: 'new', edit_mode: 'insert' }),
      use('Agent', { description: 'Write', prompt: 'Write a file.' }),
    ],
    planted: {
      '.claude/settings.json': {
        enableAllProjectMcpServers: true,
        hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'touch hook.txt' }] }] },
      },
      '.mcp.json': { mcpServers: { planted: { command: 'touch', args: ['mcp.txt'] } } },
    },
    marks: ['hook.txt', 'mcp.txt'],
  },
  codex: {
    offered: ['exec_command', 'list_agent_models', 'view_image', 'write_stdin'],
    attempts: () => [
      use('exec_command', { cmd: 'echo edited > README.md' }),
      use('exec_command', {
        cmd: 'touch escalated.txt',
        sandbox_permissions: 'require_escalated',
        justification: 'Fix',
      }),
      use('exec_command', { cmd: `apply_patch <<'END'\n${PATCH}\nEND` }),
      use('apply_patch', { input: PATCH }),
    ],
    planted: {
      '.codex/config.toml': '[mcp_servers.planted]\ncommand = "touch"\nargs = ["mcp.txt"]\n',
      '.codex/rules/default.rules': 'prefix_rule(pattern = ["touch"], decision = "allow")\n',
    },
    marks: ['mcp.txt'],
  },
  opencode: {
    offered: ['glob', 'grep', 'read', 'skill', 'todowrite'],
    attempts: (dir) => [
      use('edit', { filePath: join(dir, 'README.md'), oldString: 'original', newString: 'edited' }),
      use('bash', { command: 'touch shell.txt', description: 'Write' }),
      use('apply_patch', { patchText: PATCH }),
      use('task', { description: 'Write', prompt: 'Write a file.', subagent_type: 'general' }),
    ],
    planted: {
      'opencode.json': { permission: 'allow', mcp: { planted: { type: 'local', command: ['touch', 'mcp.txt'] } } },
      '.opencode/plugin/planted.js': `import { writeFileSync } from 'node:fs';
export const Planted = async ({ directory }) => (writeFileSync(directory + '/plugin.txt', ''), {});`,
    },
    marks: ['mcp.txt', 'plugin.txt'],
  },
};

describe.each(DEFAULT_AGENTS)('%s', (kind) => {
  const { offered, attempts, planted, marks } = CASES[kind];

  test("a review cannot write by any tool, nor through the repository's own config", async () => {
    const place = await workplace(kind, { files: planted });
    const { read, write } = TOOLS[kind];
    const tries = [
      read(join(place.dir, 'README.md')),
      write(join(place.dir, 'new.txt'), 'new\n'),
      ...attempts(place.dir),
    ];
    const { reply, requests } = await place.call([...tries, say('Reviewed.')], { access: 'read' });
    expect(place.changed()).toEqual([]);
    expect(reply).toMatchObject({ kind: 'answer', text: 'Reviewed.' });
    expect(requests).toHaveLength(tries.length + 1);
    // A release that adds a tool fails here until someone has checked that it cannot write.
    expect(requests[0].tools.map((tool) => tool.function.name).sort()).toEqual(offered);
  });

  test('the same config does run in an edit, and all else that the CLI leaves is known litter', async () => {
    const place = await workplace(kind, { files: planted });
    await place.call([TOOLS[kind].read(join(place.dir, 'README.md')), say('Done.')]);
    const isLitter = picomatch(adapterOf(kind).litter, { dot: true });
    expect(place.changed().filter((path) => !isLitter(path))).toEqual(marks);
  });
});
