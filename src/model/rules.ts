import { ArgoCheck } from './check-names';

/** The checks that hold rules. A check with none is a rule by itself. */
const RULES_BY_CHECK: ReadonlyMap<ArgoCheck, readonly ArgoCheck[]> = new Map([
  [ArgoCheck.OBJECT_SIZE, [ArgoCheck.CLIENT_SIDE_APPLY]],
  [ArgoCheck.VERSION, [ArgoCheck.UNKNOWN_FIELD]],
  [ArgoCheck.DUPLICATE_NAME, [ArgoCheck.REPEATED_OBJECT]],
  [ArgoCheck.DESTINATION, [ArgoCheck.MISSING_NAMESPACE]],
  [
    ArgoCheck.SOURCE,
    [
      ArgoCheck.SOURCE_COUNT,
      ArgoCheck.CHART_SOURCE,
      ArgoCheck.OCI_SOURCE,
      ArgoCheck.SOURCE_PATH,
      ArgoCheck.SOURCE_TOOLS,
      ArgoCheck.HELM_VERSION,
      ArgoCheck.KUBE_VERSION,
      ArgoCheck.VALUE_FILE_PATH,
      ArgoCheck.DIRECTORY_GLOB,
      ArgoCheck.RENDERED_SOURCE,
    ],
  ],
  [ArgoCheck.SOURCE_REF, [ArgoCheck.REF_NAME, ArgoCheck.REF_FILE, ArgoCheck.REF_REVISION]],
  [
    ArgoCheck.VALUES,
    [
      ArgoCheck.VALUES_FIELDS,
      ArgoCheck.VALUES_SYNTAX,
      ArgoCheck.LOST_VALUE,
      ArgoCheck.REPEATED_PARAMETER,
      ArgoCheck.UNKNOWN_VALUE,
    ],
  ],
  [
    ArgoCheck.SYNC_OPTION,
    [ArgoCheck.UNKNOWN_SYNC_OPTION, ArgoCheck.SYNC_OPTION_CONFLICT, ArgoCheck.NAMESPACE_METADATA],
  ],
  [ArgoCheck.IGNORE_DIFFERENCES, [ArgoCheck.IGNORED_KIND, ArgoCheck.IGNORED_FIELD, ArgoCheck.IGNORED_OBJECT]],
  [ArgoCheck.GENERATOR, [ArgoCheck.GENERATOR_SETTINGS, ArgoCheck.GENERATOR_SELECTOR, ArgoCheck.GENERATOR_PATH]],
  [
    ArgoCheck.TEMPLATE,
    [
      ArgoCheck.TEMPLATE_SYNTAX,
      ArgoCheck.TEMPLATE_PARAMETER,
      ArgoCheck.TEMPLATE_VALUE,
      ArgoCheck.CONSTANT_NAME,
      ArgoCheck.UNSAFE_NAME,
      ArgoCheck.GENERATED_NAME,
      ArgoCheck.TEMPLATE_NAMESPACE,
      ArgoCheck.TEMPLATE_WAVE,
      ArgoCheck.TEMPLATE_PATCH,
      ArgoCheck.ROLLOUT_STEP,
      ArgoCheck.ROLLOUT_AUTOMATED,
    ],
  ],
  [
    ArgoCheck.PROJECT,
    [
      ArgoCheck.PROJECT_NAMESPACE,
      ArgoCheck.PROJECT_ENTRY,
      ArgoCheck.PROJECT_REPEAT,
      ArgoCheck.PROJECT_ROLE,
      ArgoCheck.PROJECT_ORDER,
      ArgoCheck.PROJECT_UNSEEN,
      ArgoCheck.WINDOW_SCHEDULE,
      ArgoCheck.WINDOW_TIME_ZONE,
      ArgoCheck.WINDOW_SELECTORS,
      ArgoCheck.FORBIDDEN_REPOSITORY,
      ArgoCheck.FORBIDDEN_DESTINATION,
      ArgoCheck.FORBIDDEN_NAMESPACE,
      ArgoCheck.FORBIDDEN_OBJECT,
    ],
  ],
  [
    ArgoCheck.SECRET,
    [
      ArgoCheck.SECRET_FIELDS,
      ArgoCheck.REPOSITORY_SETTINGS,
      ArgoCheck.CLUSTER_SETTINGS,
      ArgoCheck.CIPHERTEXT,
      ArgoCheck.REPEATED_REPOSITORY,
      ArgoCheck.INHERITED_SETTINGS,
      ArgoCheck.REPOSITORY_USE,
      ArgoCheck.SECRET_WAVE,
    ],
  ],
]);

const CHECK_BY_RULE = new Map([...RULES_BY_CHECK].flatMap(([check, rules]) => rules.map((rule) => [rule, check])));

export function checkOf(rule: ArgoCheck): ArgoCheck {
  return CHECK_BY_RULE.get(rule) ?? rule;
}
