import { accessSync, constants, type Dirent, existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import which from 'which';
import { parse as parseYaml } from 'yaml';
import * as z from 'zod';
import { upFrom } from '../domain/text/folders.js';
import type { Environment } from '../system/environment.js';
import { orElse } from '../system/or-else.js';

/** A mapping in a manifest. Anything else in its place reads as empty. */
export const table = z.record(z.string(), z.unknown()).catch({});

const GENERATED = /^(\..*|node_modules|target|vendor|dist|build|venv|site-packages|__pycache__|testdata|fixtures)$/;
const MAX_DEPTH = 6;
const MAX_FOLDERS = 500;

/** Breadth first and bounded, so a huge repository costs no more than its top levels. */
function listFiles(dir: string): string[] {
  const files: string[] = [];
  const folders = [''];
  for (const folder of folders) {
    for (const entry of orElse<Dirent[]>([], () => readdirSync(join(dir, folder), { withFileTypes: true }))) {
      const path = `${folder}${entry.name}`;
      if (!entry.isDirectory()) files.push(path);
      else if (!GENERATED.test(entry.name) && path.split('/').length <= MAX_DEPTH && folders.length < MAX_FOLDERS) {
        folders.push(`${path}/`);
      }
    }
  }
  return files.sort();
}

/** One folder of a checkout, in which whatever is missing, unreadable or malformed reads as empty. */
export class CheckoutFolder {
  #files: string[] | undefined;

  readonly dir: string;

  constructor(
    private readonly top: string,
    readonly env: Environment,
    /** Its path from the checkout's top. */
    readonly folder = '',
    private readonly known = new Map<string, CheckoutFolder>(),
  ) {
    this.dir = join(top, folder);
    known.set(folder, this);
  }

  at(folder: string): CheckoutFolder {
    return this.known.get(folder) ?? new CheckoutFolder(this.top, this.env, folder, this.known);
  }

  /** The folders around this one, the nearest first. */
  get outer(): CheckoutFolder[] {
    return upFrom(this.folder)
      .slice(1)
      .map((folder) => this.at(folder));
  }

  get files(): string[] {
    this.#files ??= listFiles(this.dir);
    return this.#files;
  }

  /** The folders, from the top, of the manifests with this name in it that `matches` picks. */
  foldersWith(manifest: string, matches: (path: string) => boolean): string[] {
    const paths = this.files.filter((path) => path.endsWith(`/${manifest}`) && matches(path));
    return paths.map((path) => join(this.folder, dirname(path)));
  }

  has(...paths: string[]): boolean {
    return paths.some((path) => existsSync(join(this.dir, path)));
  }

  text(...paths: string[]): string {
    const read = (path: string) => orElse('', () => readFileSync(join(this.dir, path), 'utf8').replace(/^\uFEFF/, ''));
    return paths.map(read).join('\n');
  }

  toml(path: string): Record<string, unknown> {
    return orElse({}, () => parseToml(this.text(path)));
  }

  yaml(path: string): unknown {
    return orElse(null, () => parseYaml(this.text(path)));
  }

  /** The project's own CI and task files, which show the tools it relies on. */
  automation(): string {
    const workflows = orElse<string[]>([], () => readdirSync(join(this.dir, '.github/workflows')));
    const others = ['.gitlab-ci.yml', '.pre-commit-config.yaml', 'Makefile', 'justfile', 'tox.ini'];
    const own = this.text(...workflows.map((name) => `.github/workflows/${name}`), ...others);
    return this.folder ? `${own}\n${this.at('').automation()}` : own;
  }

  isExecutable(path: string): boolean {
    return orElse(false, () => accessSync(join(this.dir, path), constants.X_OK) === undefined);
  }

  findTool(name: string): string | null {
    return this.env.PATH ? which.sync(name, { path: this.env.PATH, nothrow: true }) : null;
  }
}
