import { APPLICATION_ERRORS, APPLICATION_WARNINGS, HARMLESS_APPLICATIONS } from './applications';
import { PROJECT_ERRORS, PROJECT_WARNINGS } from './projects';
import { HARMLESS_SETS, SET_ERRORS, SET_WARNINGS } from './sets';

export * from './mistake';
export * from './rendered';

export const ERRORS = [...APPLICATION_ERRORS, ...PROJECT_ERRORS, ...SET_ERRORS];
export const WARNINGS = [...APPLICATION_WARNINGS, ...PROJECT_WARNINGS, ...SET_WARNINGS];
export const HARMLESS = [...HARMLESS_APPLICATIONS, ...HARMLESS_SETS];
