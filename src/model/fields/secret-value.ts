import { shareAcrossCopies } from '../../util/identity';
import { confidential, oneOf, opaque, required, Shape, struct, text as textShape } from '../../util/shape';
import { readArgument, readProps } from '../../util/shape-reader';

/** The two kinds of store that the External Secrets Operator has. */
export enum ArgoSecretStoreKind {
  /** A store in Argo CD's namespace. */
  SECRET_STORE = 'SecretStore',
  /** A store for the whole cluster. */
  CLUSTER_SECRET_STORE = 'ClusterSecretStore',
}

/** Options for `ArgoSecretValue.fromExternalSecret`. */
export interface ArgoExternalSecretOptions {
  /** The store's name. */
  readonly store: string;

  /**
   * The store's kind.
   *
   * @default ArgoSecretStoreKind.SECRET_STORE
   */
  readonly storeKind?: ArgoSecretStoreKind;

  /** The secret's key in the store. */
  readonly key: string;

  /**
   * One property of that secret.
   *
   * @default - the whole secret
   */
  readonly property?: string;
}

/** The kinds of object that can carry a Secret to the cluster. */
export type CarrierKind = 'Secret' | 'ExternalSecret' | 'SealedSecret';

const EXTERNAL_OPTIONS = struct<ArgoExternalSecretOptions>({
  store: required(textShape),
  storeKind: oneOf('ArgoSecretStoreKind', ArgoSecretStoreKind),
  key: required(textShape),
  property: textShape,
});
const HIDDEN_TEXT = confidential(required(textShape));

/** Where a password, a token or a key comes from. */
export class ArgoSecretValue {
  /** A secret that the External Secrets Operator fetches. The object is written as an ExternalSecret. */
  public static fromExternalSecret(options: ArgoExternalSecretOptions): ArgoSecretValue {
    const where = 'ArgoSecretValue.fromExternalSecret';
    const given = readProps(where, options, confidential(EXTERNAL_OPTIONS));
    if (!given.store || !given.key) throw new Error(`${where}: ${given.store ? 'key' : 'store'} is empty; give one`);
    return new ArgoSecretValue('ExternalSecret', given);
  }

  /**
   * A secret that `kubeseal --raw` has sealed for the object's name and namespace.
   *
   * The object is written as a SealedSecret.
   */
  public static fromSealedSecret(ciphertext: string): ArgoSecretValue {
    return new ArgoSecretValue('SealedSecret', readHiddenText('fromSealedSecret', 'ciphertext', ciphertext));
  }

  /** The secret itself. It is written into a plain Secret, so do not commit that output. */
  public static unsafePlainText(text: string): ArgoSecretValue {
    return new ArgoSecretValue('Secret', readHiddenText('unsafePlainText', 'text', text));
  }

  /** @internal */
  public readonly _carrier: CarrierKind;

  /**
   * A function, so that printing this object shows no secret.
   * @internal
   */
  public readonly _reveal: () => string | ArgoExternalSecretOptions;

  private constructor(carrier: CarrierKind, given: string | ArgoExternalSecretOptions) {
    this._carrier = carrier;
    this._reveal = () => given;
  }

  /** Fails, since a secret cannot be part of a text. */
  public toString(): string {
    throw new Error('an ArgoSecretValue cannot be part of a text; give it to a prop of its own, such as password');
  }
}

shareAcrossCopies(ArgoSecretValue, 'ArgoSecretValue');

function readHiddenText(factory: string, name: string, given: string): string {
  const where = `ArgoSecretValue.${factory}`;
  if (readArgument(where, name, given, HIDDEN_TEXT) === '') throw new Error(`${where}: ${name} is empty; give one`);
  return given;
}

export const secret = opaque(
  'an ArgoSecretValue, so that it stays out of git; use ArgoSecretValue.fromExternalSecret or fromSealedSecret',
  (value) => value instanceof ArgoSecretValue,
);

/** For what is no secret, and is often kept beside one. */
export const textOrSecret: Shape = {
  type: 'scalar',
  expected: 'a string or an ArgoSecretValue',
  accepts: (value) => typeof value === 'string' || value instanceof ArgoSecretValue,
};
