import { ROOT } from '../support/files';
import { run } from '../support/programs';

/** Packing would otherwise build lib again, under the feet of other tests. */
export const NO_SCRIPTS = { npm_config_ignore_scripts: 'true' };
export const JSII_ENV = { JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION: '20' };

/** Builds one language's package into `<outdir>/<target>`. */
export function buildPackages(outdir: string, target: string, ...flags: string[]) {
  return run('jsii-pacmak', ['--target', target, '--outdir', outdir, '--no-npmignore', ...flags], {
    cwd: ROOT,
    env: { ...JSII_ENV, ...NO_SCRIPTS },
  });
}
