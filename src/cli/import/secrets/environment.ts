/** A secret is never written into code. The program takes it from an environment variable. */
import { Code } from '../code';

export const FROM_ENVIRONMENT = 'fromEnvironment';

export const FROM_ENVIRONMENT_CODE = `declare const process: { env: Record<string, string | undefined> };

/**
 * The importer writes no secret into code. What this gives still goes into the output in plain text, so replace each
 * use with ArgoSecretValue.fromExternalSecret or fromSealedSecret before you commit that.
 */
export function ${FROM_ENVIRONMENT}(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(\`Set the environment variable \${name} to its secret\`);
  return value;
}
`;

/** @param secret What it gives while the construct is tried. */
export function fromEnvironment(variable: string, secret: string): Code {
  return new Code(FROM_ENVIRONMENT, () => secret, [variable]);
}
