/** Levels of maps and lists. */
export const MAX_DEPTH = 100;

/** What etcd stores in one object by default. */
export const MAX_OBJECT_BYTES = 1.5 * 1024 * 1024;

/** All annotations together, and so the copy of the object that client-side apply keeps in one. */
export const MAX_ANNOTATION_BYTES = 256 * 1024;

/** A values file, comments included. */
export const MAX_VALUES_FILE_BYTES = 2 * 1024 * 1024;

export const TOO_DEEP = `is nested deeper than ${MAX_DEPTH} levels, which is the limit; flatten it`;

/** A file of manifests. */
export const MAX_MANIFEST_FILE_BYTES = 32 * 1024 * 1024;

/** The keys and values of one YAML file. Each takes about 100 bytes of memory. */
export const MAX_VALUES_NODES = 1_000_000;
export const MAX_MANIFEST_NODES = 3_000_000;

export const MAX_DOCUMENTS = 20_000;

/** What Helm itself allows a chart to unpack to. An OCI artifact has the same limit. */
export const MAX_CHART_BYTES = 100 * 1024 * 1024;

/** The results of one generator, and of a whole ApplicationSet. */
export const MAX_SET_RESULTS = 50_000;

/** How many Applications and sets may stand between an input and an object. */
export const MAX_TREE_DEPTH = 20;

/** The Applications and sets beneath one input. */
export const MAX_TREE_SIZE = 100_000;

/** The keys of one chart that get a type. */
export const MAX_TYPED_KEYS = 100_000;
