/** The logins that `helm registry login` and `docker login` have saved. */
import * as fs from 'fs';
import * as os from 'os';
import * as path from 'path';
import { Workspace } from './workspace';

interface LoginFile {
  readonly auths?: Record<string, { readonly auth?: string }>;
  readonly credHelpers?: Record<string, string>;
  readonly credsStore?: string;
}

const DOCKER_HUB = /^((registry-1|index)\.)?docker\.io$/;

/** `user:password`, from Helm's file or else from Docker's, as Helm itself looks for it. */
export async function loginFor(registry: string, helmFile: string, workspace: Workspace): Promise<string | undefined> {
  const dockerFile = path.join(process.env.DOCKER_CONFIG || path.join(os.homedir(), '.docker'), 'config.json');
  const server = DOCKER_HUB.test(registry) ? 'https://index.docker.io/v1/' : registry;
  for (const file of [helmFile, dockerFile].filter((each) => fs.existsSync(each))) {
    const { auths = {}, credHelpers = {}, credsStore } = readLoginFile(file);
    const helper = credHelpers[server] ?? credsStore;
    const saved = (auths[server] ?? auths[`https://${server}`])?.auth;
    const login = helper ? await askHelper(helper, server, workspace) : Buffer.from(saved ?? '', 'base64').toString();
    if (login) return login;
  }
  return undefined;
}

function readLoginFile(file: string): LoginFile {
  try {
    return JSON.parse(new TextDecoder().decode(fs.readFileSync(file)) || '{}') as LoginFile;
  } catch {
    // The parser's own message would quote the passwords.
    throw new Error(`${file} cannot be read as JSON; correct it`);
  }
}

async function askHelper(helper: string, server: string, workspace: Workspace): Promise<string | undefined> {
  try {
    const answer = await workspace.run({ program: `docker-credential-${helper}`, args: ['get'], input: server });
    const { Username, Secret } = JSON.parse(answer) as { Username: string; Secret: string };
    return `${Username}:${Secret}`;
  } catch {
    // That is how a helper says that it has no login for this server.
    return undefined;
  }
}
