/** An Application's sources as calls of our factories. */
import { call, Code, Props, tidy } from './code';
import { HELM_OPTIONS, HELM_SETTINGS } from '../../application/helm-options';
import { ArgoSource } from '../../application/source';
import { HelmSpec, isHelmSource, refOf, SourceSpec } from '../../application/spec';
import { isSameRepository } from '../../core/repository-url';
import { HelmChart, isOciRepository } from '../../helm/chart';
import { HelmParameter } from '../../helm/parameter';
import { HelmValueFile } from '../../helm/value-file';
import { HelmValuesFormat } from '../../helm/values';
import { readValues } from '../../helm/values-reader';
import { DataError, formatPath, messageOf } from '../../util/errors';
import { isMap, Json, KeyPath } from '../../util/json';
import { readSpec } from '../../util/shape-reader';
import { readYaml } from '../../util/yaml/reader';
import { UnsupportedYamlError, YamlError } from '../../util/yaml/source';

export interface SourceContext {
  /** Whether strings are an ApplicationSet's templates. */
  readonly isTemplate: boolean;
  /** Whether something else in the set names the field that holds the values, so that it must stay the same one. */
  readonly keepsValuesField: boolean;
  note(at: KeyPath, message: string): void;
}

/** `source` is tidied already. */
export function sourceCode(source: SourceSpec, at: KeyPath, context: SourceContext): Code {
  const { repoURL: url, targetRevision: revision, path, chart, name, ref, tagPrefix } = source;
  if (isHelmSource(source)) {
    return call(ArgoSource, 'helm', { ...helmProps(source, at, context), name, ref, tagPrefix });
  }
  const tool = (['plugin', 'kustomize', 'directory'] as const).find((each) => source[each]);
  return call(ArgoSource, tool ?? 'git', {
    url,
    revision,
    path,
    chart,
    name,
    ref,
    tagPrefix,
    ...(tool && source[tool]),
  });
}

/** A second source that `HelmValueFile.fromGit` would write just so. */
export function plainLender([chart, lender, ...others]: readonly SourceSpec[]): SourceSpec | undefined {
  const isPlain =
    lender?.ref === 'values' &&
    others.length === 0 &&
    Object.keys(lender).every((key) => ['repoURL', 'targetRevision', 'ref'].includes(key));
  const isUsed = chart.helm?.valueFiles?.some((file) => /^\$values\/[^./]/.test(file));
  return isPlain && isUsed && lender.repoURL && (chart.chart || !isSameRepository(chart.repoURL, lender.repoURL))
    ? lender
    : undefined;
}

export function helmProps(source: SourceSpec, at: KeyPath, context: SourceContext, lender?: SourceSpec): Props {
  const helm = source.helm ?? {};
  const fileCode = (file: string): Code => {
    const ref = refOf(file);
    const path = file.slice((ref?.length ?? 0) + 2);
    if (!ref || !/^[^./]/.test(path)) {
      return call(HelmValueFile, /^https?:\/\//.test(file) ? 'fromUrl' : 'inChart', file);
    }
    return lender?.ref === ref
      ? call(HelmValueFile, 'fromGit', lender.repoURL, path, lender.targetRevision)
      : call(HelmValueFile, 'fromRef', ref, path);
  };
  return {
    chart: chartCode(source, at),
    ...tidy(
      readSpec(helm, HELM_SETTINGS, [], () => {}),
      HELM_SETTINGS,
    ),
    valueFiles: helm.valueFiles?.map(fileCode),
    ...valuesProps(helm, [...at, 'helm'], context),
    parameters: helm.parameters?.map(({ name, value = '', forceString }) =>
      call(HelmParameter, 'raw', name, value, forceString && { forceString }),
    ),
    fileParameters: helm.fileParameters?.map(({ name, path }) => ({ name, file: fileCode(path) })),
  };
}

function chartCode({ repoURL, chart, path, targetRevision }: SourceSpec, at: KeyPath): Code {
  if (!chart) {
    const isArtifact = repoURL.startsWith('oci://') && targetRevision;
    return isArtifact
      ? call(HelmChart, 'fromOciArtifact', repoURL, targetRevision, path === '.' ? undefined : path)
      : call(HelmChart, 'fromGit', repoURL, path, targetRevision);
  }
  if (!targetRevision) {
    throw new DataError([...at, 'chart'], 'has no version, which Argo CD refuses; give targetRevision');
  }
  const isOci = isOciRepository(repoURL) && /^[\w.:/-]+\w$/.test(repoURL) && /^[\w.-]+$/.test(chart);
  return isOci
    ? call(HelmChart, 'fromOci', `${repoURL}/${chart}`, targetRevision)
    : call(HelmChart, 'fromRepository', repoURL, chart, targetRevision);
}

function valuesProps(
  { values, valuesObject }: HelmSpec,
  at: KeyPath,
  { isTemplate, keepsValuesField, note }: SourceContext,
): Props {
  const format = (value: HelmValuesFormat): unknown =>
    keepsValuesField ? tidy(value, HELM_OPTIONS.valuesFormat) : undefined;
  if (valuesObject) {
    if (values) note([...at, 'values'], 'values is dropped, since Argo CD ignores it beside valuesObject');
    const stripped = withoutNulls(valuesObject);
    if (JSON.stringify(stripped) !== JSON.stringify(valuesObject)) {
      note(
        [...at, 'valuesObject'],
        isTemplate
          ? 'the nulls of valuesObject are dropped, as the ApplicationSet controller drops them'
          : 'valuesObject holds a null, which client-side apply strips; it will now always reach Helm',
      );
    }
    return { values: unlessEmpty(isTemplate ? stripped : valuesObject), valuesFormat: format(HelmValuesFormat.OBJECT) };
  }
  if (!values) return {};
  if (isTemplate && values.includes('{{')) return { valuesTemplate: values };
  try {
    const data = readValues(values);
    const documents = /#|---/.test(values) ? readYaml(values) : [];
    if (documents[0]?.data === null && Object.keys(data).length > 0) {
      throw new UnsupportedYamlError(1, 'the first document is empty, and Helm 3 reads no other');
    }
    const comments = documents.reduce((sum, document) => sum + document.comments().length, 0);
    if (comments > 0) note([...at, 'values'], `${comments} comment(s) in the values are lost`);
    return { values: unlessEmpty(data), valuesFormat: format(HelmValuesFormat.TEXT) };
  } catch (error) {
    if (error instanceof YamlError && !(error instanceof UnsupportedYamlError)) {
      throw new DataError([...at, 'values'], `cannot be read by Helm, at its ${messageOf(error)}`);
    }
    note([...at, 'values'], `${formatPath([...at, 'values'])} stays text, because of its ${messageOf(error)}`);
    return { valuesTemplate: values };
  }
}

function withoutNulls(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutNulls);
  return isMap(value)
    ? Object.fromEntries(
        Object.entries(value)
          .filter(([, item]) => item !== null)
          .map(([key, item]) => [key, withoutNulls(item)]),
      )
    : value;
}

export function unlessEmpty<T>(value: T): T | undefined {
  return value && Object.values(value).some((item) => item !== undefined) ? value : undefined;
}
