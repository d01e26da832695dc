import { measure, program, ratio, target } from './measure';

const FEATURES = [
  'one project',
  'a project each',
  'chain',
  'chain, toJson each',
  'self-managed root',
  'Lazy',
  'resolver',
  'ownership policies',
  'sets',
];

/** Whether any feature's cost grows faster than the number of Applications. */
export function growth(): void {
  for (const feature of FEATURES) {
    const { few, many } = measure(
      `${feature}: 1000 and 10,000 Applications`,
      { few: program('features', feature, 1000), many: program('features', feature, 10_000) },
      3,
    );
    target('CPU of ten times the Applications', ratio(many, few), 11);
  }
}
