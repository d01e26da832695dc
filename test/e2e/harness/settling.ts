/** Lets Argo CD do all that it will do, with no idea of what that should be. */
import { Argo } from './argo';
import { sleep } from './processes';

const KINDS = 'applications,applicationsets,appprojects,configmaps,pvc,hpa,namespaces,crd';

/** Longer than the controller's own round. */
const QUIET_MS = 12_000;
const PATIENCE_MS = 300_000;

export interface LiveObject {
  kind: string;
  namespace: string;
  name: string;
  uid: string;
  object: any;
}

export interface SettleOptions {
  /** Syncs by hand each Application that is out of sync, once for each of its specs. */
  byHand?: { prune: boolean };
  /** Confirms each prune and each deletion that waits for it. */
  confirms?: boolean;
}

/** The objects of the cluster, once every Application has seen the commit and nothing has moved for a while. */
export async function settle(argo: Argo, commit: string, { byHand, confirms }: SettleOptions = {}) {
  const done = new Set<string>();
  const once = async (what: unknown[], act: () => Promise<unknown>) => {
    if (done.has(JSON.stringify(what))) return;
    done.add(JSON.stringify(what));
    // The object may just have gone.
    await act().catch(() => {});
  };
  const annotate = ({ kind, name }: LiveObject, annotation: string) =>
    argo.cluster.kubectl('annotate', `${kind}/${name}`, '--overwrite', `argocd.argoproj.io/${annotation}`);

  const deadline = Date.now() + PATIENCE_MS;
  let [lastState, lastMove] = ['', Date.now()];
  for (;;) {
    const objects = await liveObjects(argo);
    for (const set of objects.filter(({ kind }) => kind === 'ApplicationSet')) {
      await once(['refresh', set.uid], () => annotate(set, 'application-set-refresh=true'));
    }
    const applications = objects.filter(({ kind }) => kind === 'Application');
    for (const application of applications) {
      const { uid, name, object } = application;
      if (!hasSeen(object, commit)) {
        await once(['refresh', uid], () => annotate(application, 'refresh=normal'));
      } else if (byHand && needsSync(object, byHand.prune)) {
        await once(['sync', uid, object.spec], () =>
          argo.sync(name, { ...byHand, syncOptions: object.spec.syncPolicy?.syncOptions }),
        );
      }
      if (confirms && awaitsConfirmation(object)) {
        const now = new Date(Date.now() + 1000).toISOString().replace(/\.\d+/, '');
        await once(['confirm', uid, object.status.operationState?.startedAt], () =>
          annotate(application, `deletion-approved=${now}`),
        );
      }
    }

    const behind = applications.filter(({ object }) => !hasSeen(object, commit) || isAboutToSync(object));
    const state = JSON.stringify([objects.map(({ uid, object }) => [uid, object.spec, object.data]), done.size]);
    if (state !== lastState || behind.length > 0) [lastState, lastMove] = [state, Date.now()];
    if (Date.now() > lastMove + QUIET_MS) return objects;
    if (Date.now() > deadline) throw new Error(`Argo CD does not settle; behind: ${behind.map(({ name }) => name)}`);
    await sleep(2000);
  }
}

async function liveObjects({ cluster }: Argo): Promise<LiveObject[]> {
  const { items } = JSON.parse(await cluster.kubectl('get', KINDS, '--all-namespaces', '-o', 'json'));
  return items.map((object: any) => {
    const { namespace = '', name, uid } = object.metadata;
    return { kind: object.kind, namespace, name, uid, object };
  });
}

function hasSeen({ metadata, status }: any, commit: string) {
  const hasFailed = status?.conditions?.some(({ type }: any) => /^(Comparison|InvalidSpec)Error$/.test(type));
  return Boolean(metadata.deletionTimestamp) || hasFailed || status?.sync?.revision === commit;
}

function isAboutToSync({ metadata, operation, status }: any) {
  return Boolean(operation) && !metadata.deletionTimestamp && status.operationState?.phase !== 'Running';
}

function needsSync({ metadata, spec, operation, status }: any, prunes: boolean) {
  if (!prunes && spec.syncPolicy?.automated) return false;
  const isDue =
    status.sync.status === 'OutOfSync' || status.resources?.some(({ requiresPruning }: any) => requiresPruning);
  return isDue && !operation && !metadata.deletionTimestamp;
}

function awaitsConfirmation({ metadata, status }: any) {
  return Boolean(metadata.deletionTimestamp) || /confirm/.test(status?.operationState?.message ?? '');
}
