/** What the operators would make of an ExternalSecret or a SealedSecret. Neither controller runs here. */
import * as fs from 'fs';
import * as path from 'path';
import { parse } from 'yaml';
import { CURRENT, toolEnv } from './tools';
import { scratch } from '../../support/files';
import { run } from '../../support/programs';

export function secretOperatorCrds() {
  const folder = process.env.SECRET_OPERATOR_CRDS;
  if (!folder) throw new Error('Set SECRET_OPERATOR_CRDS to a folder with the CRDs of ExternalSecret and SealedSecret');
  const files = ['externalsecrets-crd.yaml', 'sealedsecrets-crd.yaml'];
  return files.map((file) => fs.readFileSync(path.join(folder, file), 'utf8')).join('\n---\n');
}

/** The real kubeseal, with a key of its own. */
export class Sealer {
  public readonly folder = scratch();

  constructor() {
    const newKey = ['-newkey', 'rsa:2048', '-nodes', '-keyout', 'sealing.key', '-subj', '/CN=sealed-secrets'];
    beforeAll(() => run('openssl', ['req', '-x509', ...newKey, '-out', 'sealing.crt'], { cwd: this.folder }));
  }

  public seal(name: string, text: string) {
    const file = path.join(scratch({ text }), 'text');
    return this.kubeseal([
      '--raw',
      '--cert=sealing.crt',
      '--namespace=argocd',
      `--name=${name}`,
      `--from-file=${file}`,
    ]);
  }

  public async unseal(sealedSecret: object) {
    const flags = ['--recovery-unseal', '--recovery-private-key=sealing.key'];
    const secret = JSON.parse(await this.kubeseal(flags, JSON.stringify(sealedSecret)));
    // Its owner is not in the cluster, so the garbage collector would delete it.
    delete secret.metadata.ownerReferences;
    return secret;
  }

  private kubeseal(args: string[], input?: string) {
    return run(path.join(CURRENT, 'kubeseal'), args, { cwd: this.folder, env: toolEnv(), input });
  }
}

const RUN_TEMPLATES = `
{{- range $part := list "data" "labels" "annotations" }}
{{ $part }}:
{{- range $key, $template := get $.Values $part }}
  {{ quote $key }}: {{ tpl $template $.Values.fetched | b64enc | quote }}
{{- end }}
{{- end }}
`;

/** Runs an ExternalSecret's templates in Helm, which has the operator's engine and the functions that we use. */
export async function fulfil({ metadata, spec }: any, store: Record<string, string>) {
  const fetched = Object.fromEntries(spec.data.map((each: any) => [each.secretKey, store[each.remoteRef.key]]));
  const {
    data,
    metadata: { labels, annotations = {} },
  } = spec.target.template;
  const chart = scratch({
    'Chart.yaml': 'apiVersion: v2\nname: templates\nversion: 1.0.0\n',
    'values.yaml': JSON.stringify({ fetched, data, labels, annotations }),
    'templates/secret.yaml': RUN_TEMPLATES,
  });
  const results = parse(await run(path.join(CURRENT, 'helm'), ['template', chart], { env: toolEnv() }));
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: {
      name: spec.target.name,
      namespace: metadata.namespace,
      labels: decoded(results.labels),
      annotations: results.annotations ? decoded(results.annotations) : undefined,
    },
    data: results.data,
  };
}

export function decoded(data: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]));
}
