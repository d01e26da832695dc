import { Yaml } from 'cdk8s';
import { ArgoCheck } from './check';
import { DerivedMetadata, Manifest } from './manifest';
import { labelKeyProblem, labelValueProblem, namespaceProblem, objectNameProblem } from './names';
import { Report } from './report';
import { isRiskyKey, mayBeAltered } from '../helm/lossless';
import { bytes, formatPath, quote } from '../util/errors';
import { eachString, getPath, KeyPath } from '../util/json';
import { MAX_OBJECT_BYTES } from '../util/limits';
import { memoize } from '../util/memoize';
import { readYaml } from '../util/yaml/reader';

/** All annotations together, and so the copy of the object that client-side apply keeps in one. */
export const MAX_ANNOTATION_BYTES = 256 * 1024;

/** Whether a check can judge this text. It cannot judge a template. */
export type IsKnown = (text: string) => boolean;
export const ALL_KNOWN: IsKnown = () => true;

/** What holds for every kind of object. */
export function checkObject(manifest: Manifest, report: Report): void {
  const { name, namespace } = manifest.metadata;
  const badName = objectNameProblem(name);
  if (badName) report.error(ArgoCheck.METADATA, `${badName}; set metadata.name`, ['metadata', 'name']);
  const badNamespace = namespace ? namespaceProblem(namespace) : 'it has no namespace, so Argo CD would never see it';
  if (badNamespace) {
    report.error(ArgoCheck.METADATA, `${badNamespace}; set metadata.namespace`, ['metadata', 'namespace']);
  }
  checkLabels(manifest.metadata, ['metadata'], ALL_KNOWN, report);
  checkSize(manifest, report);

  if (!survey(manifest).mayBeAltered) return;
  // A source's own checks look into its valuesObject.
  eachString(
    manifest,
    (text, path) => {
      if (mayBeAltered(text) && !survivesYaml(text)) {
        report.error(
          ArgoCheck.ALTERED_TEXT,
          `${formatPath(path)} is ${quote(text)}, which cdk8s writes as YAML that Kubernetes reads differently; change the text`,
          [...path],
        );
      }
    },
    'valuesObject',
  );
}

export function checkLabels(
  { labels, annotations }: DerivedMetadata,
  at: KeyPath,
  isKnown: IsKnown,
  report: Report,
): void {
  for (const key in labels) {
    const problem =
      (isKnown(key) ? labelKeyProblem(key) : undefined) ??
      (isKnown(labels[key]) ? labelValueProblem(labels[key], `the value of label ${key},`) : undefined);
    if (problem) {
      report.error(ArgoCheck.METADATA, `${problem}; correct ${formatPath([...at, 'labels'])}`, [...at, 'labels', key]);
    }
  }
  for (const key in annotations) {
    const problem = isKnown(key) ? labelKeyProblem(key.toLowerCase(), 'annotation') : undefined;
    if (problem) {
      report.error(ArgoCheck.METADATA, `${problem}; correct ${formatPath([...at, 'annotations', key])}`, [
        ...at,
        'annotations',
        key,
      ]);
    }
  }
}

function checkSize(manifest: Manifest, report: Report): void {
  const fix = 'move values to a HelmValueFile';
  // Argo CD copies an Application's sources into its status: twice, and once for each entry of its history.
  const copies =
    manifest.kind === 'Application'
      ? 3 + ((manifest.spec as { revisionHistoryLimit?: number }).revisionHistoryLimit ?? 10)
      : 1;
  if (survey(manifest).mostBytes * Math.max(copies, 7) < MAX_OBJECT_BYTES) return;

  const size = Buffer.byteLength(JSON.stringify(manifest));
  if (size > MAX_OBJECT_BYTES) {
    report.error(ArgoCheck.OBJECT_SIZE, `it has ${bytes(size)} and etcd stores ${bytes(MAX_OBJECT_BYTES)}; ${fix}`);
  } else if (
    size > MAX_ANNOTATION_BYTES &&
    Buffer.byteLength(
      Object.entries(manifest.metadata.annotations ?? {})
        .flat()
        .join(''),
    ) > MAX_ANNOTATION_BYTES
  ) {
    report.error(
      ArgoCheck.OBJECT_SIZE,
      `its annotations have more than the ${bytes(MAX_ANNOTATION_BYTES)} that Kubernetes allows; shorten them`,
    );
  } else if (size > MAX_ANNOTATION_BYTES - 1024) {
    report.warn(
      ArgoCheck.OBJECT_SIZE,
      `it has ${bytes(size)} and client-side apply takes about ${bytes(MAX_ANNOTATION_BYTES)}; apply it server-side, or ${fix}`,
    );
  } else if (size * copies > MAX_OBJECT_BYTES) {
    report.warn(
      ArgoCheck.OBJECT_SIZE,
      `it has ${bytes(size)}, and with up to ${copies - 1} copies in its status it outgrows etcd; lower revisionHistoryLimit, or ${fix}`,
    );
  }
}

export interface Survey {
  /** More than the manifest can take as JSON. */
  mostBytes: number;
  mayBeAltered: boolean;
}

/** One quick look, which spares most manifests the exact checks. */
export const survey = memoize((manifest: object): Survey => {
  const found = { mostBytes: 0, mayBeAltered: false };
  look(manifest, found, false);
  return found;
});

function look(value: unknown, found: Survey, isValues: boolean): void {
  found.mostBytes += typeof value === 'string' ? 6 * value.length + 3 : 25;
  if (typeof value === 'string') found.mayBeAltered ||= !isValues && mayBeAltered(value);
  if (typeof value !== 'object' || value === null) return;
  const keys = Array.isArray(value) ? undefined : Object.keys(value);
  for (let i = 0; i < (keys ?? (value as unknown[])).length; i++) {
    if (keys) found.mostBytes += 6 * keys[i].length + 4;
    if (keys && !isValues) found.mayBeAltered ||= isRiskyKey(keys[i]);
    look((value as Record<string, unknown>)[keys ? keys[i] : i], found, isValues || keys?.[i] === 'valuesObject');
  }
}

function survivesYaml(text: string): boolean {
  try {
    const written = Yaml.stringify({ list: [{ text }], last: 0 });
    // Go, unlike our reader, refuses a block string whose first line starts with a tab.
    return !/^\n*\t[^]*\n|^\n+\t/.test(text) && getPath(readYaml(written)[0].data, ['list', 0, 'text']) === text;
  } catch {
    return false;
  }
}
