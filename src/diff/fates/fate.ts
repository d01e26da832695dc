/** What becomes of an object that the base has and its Application no longer deploys. */
import { Held } from '../holdings';

export interface Fate {
  readonly action: 'delete' | 'prunable' | 'orphan';
  /** It follows the word "because". */
  readonly because: string;
  /** How it is deleted, after its name: "is pruned by `root`". */
  readonly how?: string;
  /** The sync wave in which it is pruned. */
  readonly wave?: number;
  /** The propagation policy with which it is deleted. By default, `foreground`. */
  readonly propagation?: string;
  /** If it may be deleted after all: when. It follows the word "if". */
  readonly risk?: string;
}

export interface Departure {
  readonly held: Held;
  readonly fate: Fate;
}

const BY_HARM: readonly Fate['action'][] = ['orphan', 'prunable', 'delete'];

export function isWorse(fate: Fate, other: Fate | undefined): boolean {
  return !other || BY_HARM.indexOf(fate.action) > BY_HARM.indexOf(other.action);
}

export function orphan(because: string): Fate {
  return { action: 'orphan', because };
}

export function prunable(because: string): Fate {
  return { action: 'prunable', because };
}

export function deleted(how: string, because: string = `it ${how}`): Fate {
  return { action: 'delete', because, how };
}

/** The fate of an object whose deletion waits for something else. */
export function waiting(fate: Fate, until: string): Fate {
  return fate.action === 'delete' ? prunable(`it is deleted once ${until}`) : fate;
}

export const CRD_STAYS = orphan('Argo CD never deletes a CRD');

export const WITH_ITS_NAMESPACE = deleted('is deleted with its Namespace', 'its Namespace is deleted');
